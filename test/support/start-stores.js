// Runs once, before the test files that share stores. Each of those makes its own database and keyspace.
import process from 'node:process';
import { startStores } from '../../dist/tools/stores/start-stores.js';

export default async function start() {
  globalThis.stores = await startStores({ cassandraNodes: 1, settings: process.env });
  process.env.TEST_STORES = JSON.stringify(globalThis.stores.env);
}
