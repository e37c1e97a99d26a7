import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Java } from '../programs/cassandra-programs.js';
import { entriesOf } from '../programs/find-program.js';
import type { Launch } from './native-server.js';
import { LOOPBACK } from './store.js';

export interface CassandraNode {
  folder: string;
  host: string;
  port: number;
  gossipPort: number;
  /** Its place in the ring, from 0, and the number of nodes there. */
  index: number;
  ringSize: number;
}

/** Writes one node's configuration, and returns the command that Cassandra's own scripts would run. */
export function prepareCassandra(node: CassandraNode, java: Java, jars: string): Launch {
  const [configFile, logbackFile] = [join(node.folder, 'cassandra.yaml'), join(node.folder, 'logback.xml')];
  mkdirSync(join(node.folder, 'triggers'), { recursive: true });
  writeFileSync(configFile, JSON.stringify(configuration(node), null, 2)); // JSON is YAML
  writeFileSync(logbackFile, LOGBACK);

  const properties = {
    'cassandra-foreground': 'yes',
    'cassandra.config': pathToFileURL(configFile).href,
    'cassandra.storagedir': node.folder,
    'cassandra.triggers_dir': join(node.folder, 'triggers'),
    'cassandra.skip_wait_for_gossip_to_settle': 0,
    // At each start it weighs this many sample rows. The usual 100,000 give the same answer, seconds later.
    'cassandra.memtable_row_overhead_computation_step': 1000,
    'logback.configurationFile': logbackFile,
    'jdk.attach.allowAttachSelf': true,
    'io.netty.tryReflectionSetAccessible': true,
    ...(java.major > 17 && { 'java.security.manager': 'allow' }),
  };
  const command = [
    java.path,
    ...['-Xms1g', '-Xmx1g', '-XX:+UseParallelGC', '-XX:+ExitOnOutOfMemoryError', '-XX:-UsePerfData'],
    '-XX:TieredStopAtLevel=1', // the optimising compiler would take cores from the service beside it
    `-javaagent:${entriesOf([jars], 'jamm-')[0]}`,
    ...Object.entries(properties).map(([name, value]) => `-D${name}=${value}`),
    ...JDK_INTERNALS.map((name) => `--add-opens=${name}=ALL-UNNAMED`),
    ...['-cp', join(jars, '*'), 'org.apache.cassandra.service.CassandraDaemon'],
  ];
  return { command };
}

function configuration({ host, port, gossipPort, index, ringSize }: CassandraNode): object {
  return {
    cluster_name: 'matricula',
    partitioner: 'org.apache.cassandra.dht.Murmur3Partitioner',
    endpoint_snitch: 'SimpleSnitch',
    listen_address: host,
    rpc_address: host,
    native_transport_port: port,
    storage_port: gossipPort,
    seed_provider: [
      {
        class_name: 'org.apache.cassandra.locator.SimpleSeedProvider',
        parameters: [{ seeds: `${LOOPBACK}:${gossipPort}` }],
      },
    ],
    // A new ring has no data to stream, so with evenly spaced tokens given, its nodes can start together.
    auto_bootstrap: false,
    num_tokens: 1,
    initial_token: String((2n ** 64n / BigInt(ringSize)) * BigInt(index) - 2n ** 62n),
    // A write is on disk before it is acknowledged. The relay deletes its outbox entry on that promise.
    commitlog_sync: 'batch',
    commitlog_total_space: '256MiB', // bounds the replay at the next start
    column_index_size: '4KiB', // a deep page of a roster decodes one such block to find its first row
    auto_snapshot: false,
    key_cache_save_period: '0s',
  };
}

const LOGBACK = `<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%date %-5level %logger{0}: %msg%n%ex{3}</pattern></encoder>
  </appender>
  <root level="INFO"><appender-ref ref="out"/></root>
</configuration>`;

// The parts of the JDK that Cassandra reaches into.
const JDK_INTERNALS = Object.entries({
  'java.base': `java.io java.lang java.lang.module java.lang.ref java.lang.reflect java.nio java.util sun.nio.ch
    jdk.internal.loader jdk.internal.math jdk.internal.misc jdk.internal.module jdk.internal.ref
    jdk.internal.reflect jdk.internal.util.jar`,
  'java.management': 'com.sun.jmx.remote.security',
  'java.management.rmi': 'com.sun.jmx.remote.internal.rmi',
  'java.rmi': 'sun.rmi.registry sun.rmi.server',
  'java.sql': 'java.sql',
  'jdk.management': 'com.sun.management.internal',
  'jdk.unsupported': 'sun.misc',
}).flatMap(([module, packages]) => packages.split(/\s+/).map((name) => `${module}/${name}`));
