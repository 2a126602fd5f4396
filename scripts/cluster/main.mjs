// `npm run cluster`: a real API server on loopback, until this process is stopped.
// With `-- --workloads` it also has controllers and a stand-in for a node, so that Deployments roll out.
import { startControllers } from './controllers.mjs';
import { startKubelet } from './kubelet.mjs';
import { startCluster } from './start-cluster.mjs';

// Exiting runs the handlers that end the programs and remove their files.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit());

try {
  const { info } = await startCluster();
  if (process.argv.includes('--workloads')) await Promise.all([startControllers(info), startKubelet(info)]);
  console.log(`A Kubernetes API server is running at ${info.url}. Ctrl-C stops it and removes its data.\n`);
  console.log(`export KUBECONFIG=${info.kubeconfigs.admin}`);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
