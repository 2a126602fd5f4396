import { provideBrowserGlobalErrorListeners } from '@angular/core';
import { bootstrapApplication } from '@angular/platform-browser';
import { type Route, provideRouter, withComponentInputBinding } from '@angular/router';
import { type Scope, consolePolicy, machineryPaths } from 'krm-rx';
import { leavePageGuard, provideKrm, withStoredDrafts } from 'krm-rx/angular';
import { App } from './app';
import { CONFIG_MAPS, DEPLOYMENTS, SECRETS } from './kinds';
import { CachesPage } from './pages/caches';
import { ConfigMapPage } from './pages/config-map';
import { DeploymentPage } from './pages/deployment';
import { ObjectList } from './pages/object-list';
import { PodLogPage } from './pages/pod-log';
import { PodsPage } from './pages/pods';
import { SecretPage } from './pages/secret';

const listWith = (scope: Scope, editor: Route): Route => ({
  path: scope.resource,
  component: ObjectList,
  data: { scope },
  children: [{ path: ':namespace/:name', ...editor }],
});

const routes: Route[] = [
  { path: 'pods', component: PodsPage, children: [{ path: ':namespace/:name', component: PodLogPage }] },
  listWith(DEPLOYMENTS, {
    component: DeploymentPage,
    // Drafts outlive their page. Only YAML that has not reached the draft would be lost.
    canDeactivate: [leavePageGuard((page: DeploymentPage) => ({ unsaved: page.yamlUnapplied }))],
  }),
  listWith(CONFIG_MAPS, { component: ConfigMapPage }),
  listWith(SECRETS, { component: SecretPage }),
  {
    path: 'caches',
    component: CachesPage,
    canDeactivate: [leavePageGuard((page: CachesPage) => page.fresh)],
  },
  { path: 'caches/:namespace/:name', component: CachesPage },
  { path: '**', redirectTo: 'pods' },
];

void bootstrapApplication(App, {
  providers: [
    provideBrowserGlobalErrorListeners(),
    provideRouter(routes, withComponentInputBinding()),
    provideKrm(
      {
        proxy: '/k8s',
        // Secrets go through the gateway, which withholds their values.
        gateway: '/resource-stream/v1',
        // Each unsaved draft keeps a watch, and HTTP/1.1 allows an origin only six connections.
        webSockets: true,
        // Lists do without managedFields, which are a large part of each object.
        omit: ({ name }) => (name ? undefined : machineryPaths),
        lingerMs: 1000,
        batchMs: 100,
        editor: ({ resource }) => ({
          policy: consolePolicy,
          // A Deployment's status changes too often for a save to depend on its version.
          precondition: resource === 'deployments' ? 'fields' : 'version',
          fieldManager: 'krm-rx-console',
          fieldValidation: 'Strict',
          dropNotKept: true,
          lateTyping: 'keep',
        }),
      },
      withStoredDrafts({ storage: () => sessionStorage, key: 'krm-rx-console' }),
    ),
  ],
});
