// Resolves 'krm-rx' to the module build, or with ?entry=bundle to the single file that has rxjs inside.
// A page of your own needs only one of the two, as a static <script type="importmap">.
const imports =
  new URLSearchParams(location.search).get('entry') === 'bundle'
    ? { 'krm-rx': './krm-rx/bundle.js' }
    : { 'krm-rx': './krm-rx/index.js', rxjs: './rxjs.js' };

const map = document.createElement('script');
map.type = 'importmap';
map.textContent = JSON.stringify({ imports });
document.currentScript.after(map);
