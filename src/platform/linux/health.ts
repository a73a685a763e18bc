import type { Environment } from '../../model/environment.ts';
import { toDeskhandError } from '../../model/errors.ts';
import { plural, quote } from '../../model/quote.ts';
import type { Check, Health } from '../platform.ts';
import { checkSpeech } from './voice.ts';
import { isManagedByMutter, hasCompositor, hasWindowManager, windowManagerName } from './windows/clients.ts';
import type { XConnection } from './x11/connection.ts';
import type { XDisplay } from './x11/display.ts';

type Finding = Omit<Check, 'name'>;

const WITHOUT_DISPLAY: Finding = {
  status: 'failed',
  detail: 'cannot work without a display.',
  fix: 'Set DISPLAY to a running desktop, as the display check says, or use --sandbox.',
};

export interface HealthParts {
  env: Environment;
  display: XDisplay;
  accessibility: { check(): Promise<Check>; enable(): Promise<unknown> };
  ocr: { check(): Promise<Check> };
}

export class LinuxHealth implements Health {
  readonly #parts: HealthParts;

  constructor(parts: HealthParts) {
    this.#parts = parts;
  }

  checks(): Promise<Check[]> {
    const { env, display, accessibility, ocr } = this.#parts;
    const connection = display.connection();
    const onDisplay = (check: (x: XConnection) => Promise<Finding>): Promise<Finding> =>
      connection.then(check, () => WITHOUT_DISPLAY);
    // The bus belongs to the desktop, so without one it is no use to install anything.
    const onBus = accessibility.check().catch((error: unknown) => onDisplay(async () => asFailure(error)));
    const findings: Record<string, Promise<Finding>> = {
      display: connection.then(checkDisplay),
      windows: onDisplay(checkWindowManager),
      accessibility: onBus,
      capture: onDisplay(checkCapture),
      input: onDisplay(checkInput),
      ocr: ocr.check(),
      speech: Promise.resolve(checkSpeech(env)),
    };
    return Promise.all(
      Object.entries(findings).map(async ([name, found]) => ({ name, ...(await found.catch(asFailure)) })),
    );
  }

  /** Linux asks for no permissions. What comes nearest is the desktop's switch for accessibility. */
  async requestPermissions(): Promise<void> {
    await this.#parts.accessibility.enable().catch(() => {});
  }
}

/** An error gives its cause in one sentence, then the next step. */
function asFailure(error: unknown): Finding {
  const [detail = '', fix] = toDeskhandError(error).reason.split(/\. (?=[A-Z])(.*)/s);
  return { status: 'failed', detail, fix };
}

async function checkDisplay(x: XConnection): Promise<Finding> {
  const monitors = await x.monitors();
  const sizes = monitors.map(({ bounds }) => `${bounds.width}x${bounds.height}`).join(', ');
  return { status: 'ok', detail: `X11 on ${quote(x.env.DISPLAY!)}, ${plural(monitors.length, 'monitor')} (${sizes})` };
}

async function checkWindowManager(x: XConnection): Promise<Finding> {
  const [isManaged, name, isComposited] = await Promise.all([
    hasWindowManager(x),
    windowManagerName(x),
    hasCompositor(x),
  ]);
  if (isManaged && name) return { status: 'ok', detail: `${quote(name)}${isComposited ? ', compositing' : ''}` };
  return {
    status: 'limited',
    detail: isManaged ? 'the window manager does not follow EWMH' : 'no window manager, so nothing can be minimized',
    fix: 'Run a window manager such as Openbox.',
  };
}

async function lacking(x: XConnection, ...extensions: string[]): Promise<string> {
  const replies = await Promise.all(extensions.map((name) => x.call('QueryExtension', name)));
  return extensions.filter((_, index) => !replies[index]!.present).join(' and ');
}

async function checkCapture(x: XConnection): Promise<Finding> {
  if (![24, 32].includes(x.screen.root_depth)) {
    return { status: 'failed', detail: `${x.screen.root_depth}-bit colour`, fix: 'Run the X server at depth 24.' };
  }
  const missing = await lacking(x, 'Composite', 'DAMAGE', 'SHAPE');
  if (!missing) return { status: 'ok', detail: 'regions and windows, also covered ones' };
  return { status: 'limited', detail: 'regions only, not windows', fix: `Enable ${missing} in the X server.` };
}

async function checkInput(x: XConnection): Promise<Finding> {
  const missing = await lacking(x, 'XTEST', 'XKEYBOARD', 'XInputExtension');
  if (!missing && (await isManagedByMutter(x))) {
    const detail = "accessibility actions, and real input that borrows the person's pointer and keyboard";
    return {
      status: 'limited',
      detail,
      fix: 'GNOME takes no input aimed at one window. Use --sandbox to work unseen.',
    };
  }
  if (!missing) return { status: 'ok', detail: 'real input, and input aimed at one window' };
  return { status: 'failed', detail: 'accessibility actions only', fix: `Enable ${missing} in the X server.` };
}
