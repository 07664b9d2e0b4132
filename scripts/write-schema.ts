// Writes the JSON Schema of a workflow's front matter, for editors.
import { writeFileSync } from 'node:fs';
import { frontMatterJsonSchema } from '../config/json-schema.ts';
import { packageFile } from '../support/package-files.ts';

writeFileSync(packageFile('dist/workflow.schema.json'), `${JSON.stringify(frontMatterJsonSchema(), null, 2)}\n`);
