// An app whose provideKrm is two routes below the root's sign-in interceptor.
import '@angular/compiler';
import { provideHttpClient, withInterceptors, withRequestsMadeViaParent } from '@angular/common/http';
import { Component } from '@angular/core';
import { bootstrapApplication } from '@angular/platform-browser';
import { RouterOutlet, provideRouter } from '@angular/router';
import { injectEditor, provideKrm } from '../../../src/angular/index.js';

const adding = (name) =>
  withInterceptors([(request, next) => next(request.clone({ setHeaders: { [name]: 'yes' } }))]);

class Settings {
  editor = injectEditor(() => ({
    version: 'v1',
    resource: 'configmaps',
    namespace: 'default',
    name: 'settings',
  }));
}
const template = `
  {{ editor.status() }} {{ editor.lastSave() }}
  <button (click)="editor.set(['data', 'colour'], 'red'); editor.save()">Save</button>
`;
const page = {
  path: '',
  providers: [provideKrm({ proxy: '/k8s' })],
  component: Component({ template })(Settings),
};
const route = {
  path: '',
  providers: [provideHttpClient(adding('x-route'), withRequestsMadeViaParent())],
  children: [page],
};

class Root {
  title = 'nested';
}
void bootstrapApplication(
  Component({ selector: 'app-root', imports: [RouterOutlet], template: '<router-outlet />' })(Root),
  {
    providers: [provideHttpClient(adding('x-root')), provideRouter([route])],
  },
);
