// One field of a ConfigMap, and one keyed list, for tests that play many versions of them.
import { configMap, widget } from './objects.js';

export const colour = ['data', 'colour'];
export const coloured = (version, value) => configMap(version, { colour: value });
export const list = ['spec', 'containers'];
export const [app, log, db] = ['app', 'log', 'db'].map((name) => ({ name, image: `${name}:1` }));
export const pod = (version, ...containers) => widget(version, { containers });
/** A response that does not say what was stored. */
export const onlyVersion = (resourceVersion) => ({ metadata: { resourceVersion } });
