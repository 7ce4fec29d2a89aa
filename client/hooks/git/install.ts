import type { Installer } from "../install/installer";

export declare const gitInstaller: Installer;
