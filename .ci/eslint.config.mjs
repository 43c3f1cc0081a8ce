import js from "@eslint/js"

// tsc knows the browser's names, and so it is the one to find an undefined one.
// What a script declares at its top is there for the other scripts.
const rules = { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] }
const modules = { files: ["**/*.mjs"], languageOptions: { sourceType: "module" } }
export default [js.configs.recommended, { languageOptions: { sourceType: "script" }, rules }, modules]
