export default () => globalThis.stores.stop();
