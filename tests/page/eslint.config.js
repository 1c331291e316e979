import js from '@eslint/js';
import globals from 'globals';

// The tests have functions that are run in the page, so they know both worlds' names.
export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ['tests/**'], languageOptions: { globals: globals.node } },
];
