import { existsSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { Client, policies, types } from 'cassandra-driver';
import { isCassandraInstalled, requireCassandraJars, requireJava } from '../programs/cassandra-programs.js';
import { asksBeforeInstalling } from '../programs/system-packages.js';
import { prepareCassandra } from './cassandra-launch.js';
import { ComposeProject, hasDocker } from './docker.js';
import { NativeServer } from './native-server.js';
import { type Endpoint, type Run, type StoreControl, waitUntil } from './store.js';

/** Chooses where Cassandra comes from. Nodes differ by address: the driver expects them all on one port. */
export async function localCassandra(run: Run, ringSize: 1 | 3): Promise<StoreControl[]> {
  const cluster = ringSize === 1 ? 'cassandra' : 'ring';
  const port = await run.folder.port(cluster);
  const endpoints = Array.from({ length: ringSize }, (_, index): Endpoint => {
    const host = `127.0.0.${index + 1}`;
    requireAddress(host);
    const name = ringSize === 1 ? cluster : `${cluster}-${index + 1}`;
    return { name, host, port, ping: () => askNode({ host, port }, () => Promise.resolve()) };
  });

  // Data stays with the source that made it.
  const isNative = existsSync(run.folder.file(endpoints[0]!.name)) || (await isCassandraInstalled());
  if (ComposeProject.exists(run, cluster) || (!isNative && (await hasDocker()))) {
    const project = new ComposeProject(run, cluster, { [`${cluster.toUpperCase()}_PORT`]: String(port) });
    return endpoints.map((endpoint) => project.container(endpoint));
  }

  const gossipPort = await run.folder.port(`${cluster}-gossip`);
  const java = requireJava(run.progress);
  const installed = java.catch(() => undefined); // start() reports a failure
  if (asksBeforeInstalling) await installed; // a question from the background would be lost in other output
  return endpoints.map(
    (endpoint, index) =>
      new NativeServer(run, endpoint, async () => {
        const [runtime, jars] = [await java, await requireCassandraJars(run.progress, run.signal)];
        run.signal.throwIfAborted(); // the folder may be gone by now
        const node = { ...endpoint, folder: run.folder.file(endpoint.name), gossipPort, index, ringSize };
        return prepareCassandra(node, runtime, jars);
      }),
  );
}

/** Starts the nodes, and resolves when each of them can reach all the others. */
export async function startCassandra(run: Run, nodes: StoreControl[]): Promise<void> {
  await Promise.all(nodes.map((node) => node.start()));
  if (nodes.length === 1) return;

  const reachesAll = async (client: Client): Promise<void> => {
    const { rows } = await client.execute('SELECT tokens FROM system.peers');
    const peers = rows.filter((row) => row.tokens).length;
    if (peers < nodes.length - 1) throw new Error(`A Cassandra node sees only ${peers} of its peers`);
    // This built-in keyspace has three replicas.
    const consistency = types.consistencies.all;
    await client.execute('SELECT * FROM system_distributed.view_build_status LIMIT 1', [], { consistency });
  };
  await Promise.all(nodes.map((node) => waitUntil(() => askNode(node, reachesAll), run.signal)));
}

/** Linux answers on all of 127.0.0.0/8; macOS only on the addresses that it is given. */
function requireAddress(host: string): void {
  if (process.platform !== 'darwin' || networkInterfaces().lo0?.some(({ address }) => address === host))
    return;
  throw new Error(`Three Cassandra nodes need the address ${host}. Run: sudo ifconfig lo0 alias ${host}`);
}

/** Connects to this node and no other. */
async function askNode(
  { host, port }: { host: string; port: number },
  ask: (client: Client) => Promise<void>,
): Promise<void> {
  const { AllowListPolicy, RoundRobinPolicy } = policies.loadBalancing;
  const client = new Client({
    contactPoints: [host],
    protocolOptions: { port },
    policies: { loadBalancing: new AllowListPolicy(new RoundRobinPolicy(), [`${host}:${port}`]) },
    isMetadataSyncEnabled: false,
  });
  try {
    await client.connect();
    await ask(client);
  } finally {
    await client.shutdown();
  }
}
