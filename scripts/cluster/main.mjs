// `npm run cluster`: a real API server on loopback, until this process is stopped.
import { startCluster } from './start-cluster.mjs';

// Exiting runs the handlers that end both programs and remove their files.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit());

try {
  const { info } = await startCluster();
  console.log(`A Kubernetes API server is running at ${info.url}. Ctrl-C stops it and removes its data.\n`);
  console.log(`export KUBECONFIG=${info.kubeconfigs.admin}`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
