import js from "@eslint/js";
import stylistic from "@stylistic/eslint-plugin";
import {defineConfig} from "eslint/config";
import globals from "globals";

export default defineConfig({
  extends: [js.configs.recommended],
  plugins: {stylistic},
  languageOptions: {globals: {...globals.browser, CodeMirror: "readonly"}},
  rules: {
    "eqeqeq": "error",
    "no-restricted-properties": [
      "error", {property: "innerHTML"}, {property: "outerHTML"}, {property: "insertAdjacentHTML"},
    ],
    "no-var": "error",
    "prefer-const": "error",
    "stylistic/indent": ["error", 2],
    "stylistic/max-len": ["error", 120],
    "stylistic/semi": "error",
  },
});
