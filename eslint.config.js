import js from "@eslint/js";
import globals from "globals";

export default [
  {
    files: ["hgf/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "A user's words must stay text. Build elements with make().",
        })),
      ],
    },
  },
];
