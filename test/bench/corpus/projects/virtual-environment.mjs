import { readdirSync } from "node:fs";
import { run, write } from "../edits.mjs";

/** Makes and activates a .venv in which src/ is installed as editable. pytest comes from the Python on PATH. */
export async function installEditable(project) {
  await run("python3 -m venv --system-site-packages --without-pip .venv")(project);
  await writeSitePackage("__editable__.shop-1.0.0.pth", `${project.path("src")}\n`)(project);
  project.env.VIRTUAL_ENV = project.path(".venv");
  project.env.PATH = `${project.path(".venv/bin")}:${project.env.PATH}`;
}

export function writeSitePackage(file, content) {
  return (project) => {
    const [python] = readdirSync(project.path(".venv/lib"));
    write(`.venv/lib/${python}/site-packages/${file}`, content)(project);
  };
}
