// speedscope.js PACKAGE FILE: imports FILE with speedscope's own code, and prints as JSON, for each track, the
// total nanoseconds of each of its frames.
const fs = require('fs');
const path = require('path');
const vm = require('vm');

const [, , home, file] = process.argv;
const release = path.join(home, 'dist', 'release');

function readBundle(prefix) {
  const name = fs.readdirSync(release).find((each) => each.startsWith(prefix) && each.endsWith('.js'));
  return fs.readFileSync(path.join(release, name), 'utf8');
}

// The package holds only the page's Parcel bundles. The importer needs modules of the main one, whose entry
// point is dropped, as it would draw the page.
vm.runInThisContext(readBundle('speedscope.').replace(/\},\{\},\[0,"\w+"\], null\)/, '},{},[], null)'));
vm.runInThisContext(readBundle('import.'));
const [importer] = Object.entries(parcelRequire.modules).find(([, [code]]) =>
  String(code).includes('exports.importProfileGroupFromText'));

parcelRequire(importer).importProfileGroupFromText(file, fs.readFileSync(file, 'utf8')).then((group) => {
  const tracks = {};
  for (const profile of group.profiles) {
    const totals = (tracks[profile.getName()] = {});
    profile.forEachFrame((frame) => {
      totals[frame.name] = (totals[frame.name] ?? 0) + frame.getTotalWeight() * 1000;
    });
  }
  process.stdout.write('\n' + JSON.stringify(tracks));
});
