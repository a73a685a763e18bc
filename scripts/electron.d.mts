export const ELECTRON_PROGRAM: string;
export function installElectron(run: (program: string, ...args: string[]) => void): void;
