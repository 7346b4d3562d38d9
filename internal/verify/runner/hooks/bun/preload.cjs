// Every `bun test` of a command writes to the same file, so each first moves the last one's aside.
'use strict';
const fs = require('node:fs');
const path = require('node:path');

const report = path.join(__dirname, 'report.xml');
if (fs.existsSync(report)) {
  const number = String(fs.readdirSync(__dirname).length).padStart(5, '0');
  fs.renameSync(report, path.join(__dirname, `${number}.xml`));
}
