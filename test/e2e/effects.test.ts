// What an action on a page is said to have done, where much changes that it has not done.
import { beforeAll, describe, expect, test } from 'vitest';
import { isAvailable } from '../support/apps.ts';
import { useDesktop } from '../support/desktop.ts';
import { agentOn, CHROMIUM_EXPOSED } from '../support/session.ts';
import { startWebServer, type WebServer } from '../support/web.ts';

const desktop = useDesktop();
const ORDERS = Array.from({ length: 8 }, (_, n) => `<p id=order${n}><a href=#>Order ${n}</a></p>`).join('');
// "Nothing" only sets the ticker's phase, so that the worst coincidence comes every time.
const PAGE = `<title>Shop</title><script src=/page.js></script>${ORDERS}
  <button onclick="phase()">Nothing</button> <button onclick="count.textContent = 'Count ' + ++clicks">Add</button>
  <button onclick="sure.showModal()">Delete</button> <p id=count>Count 0</p> <p id=ticker></p>
  <button onclick="more.hidden = false">Menu</button>
  <div id=more role=menu hidden><div role=menuitem onclick="setTimeout(() => more.hidden = true, 250)">Fade</div></div>
  <dialog id=sure aria-label=Sure>
    <button onclick="sure.close(); order2.remove()">Yes</button> <button onclick="sure.close()">No</button>
  </dialog>
  <script>
    let [clicks, ticks, timer, phase] = [0, 10];
    fixture.serve({
      ask: () => sure.showModal(),
      tick(pattern, delayMs) {
        const tick = () => {
          ticker.textContent = pattern.replace('#', ++ticks);
          timer = setTimeout(tick, 700);
        };
        clearTimeout(timer);
        ticker.textContent = pattern.replace('#', ticks);
        phase = () => {
          clearTimeout(timer);
          if (delayMs === 0) tick();
          else timer = setTimeout(tick, delayMs);
        };
      },
    }, () => ({ clicks }));
  </script>`;
const DOUBTED = /no change observed\nnote: paragraph ".*" .*, so it is not taken for an effect/;

describe.each((['chromium', 'firefox'] as const).filter(isAvailable))('%s', (browser) => {
  let server: WebServer;
  const newAgent = async (target: string) => {
    const agent = await agentOn(desktop);
    await agent.call('wait_for', { window: 'Shop', target, timeoutMs: 30_000 });
    return { ...agent, click: (name: string) => agent.call('click', { target: `button "${name}"` }) };
  };

  beforeAll(async () => {
    server = await startWebServer({ '/': PAGE });
    const app = await desktop.launch(browser, [...(browser === 'chromium' ? CHROMIUM_EXPOSED : []), server.url]);
    await server.log.waitFor('ready');
    return () => app.stop().then(server.stop);
  });

  test('a menu that is slow to close is not taken for the effect of the choice', async () => {
    const { call } = await newAgent('button "Menu"');
    expect(await call('invoke', { target: 'button "Menu"', menu: 'Fade' })).not.toContain('+ menu');
  });

  test('a modal dialog neither takes the page away nor brings it anew', async () => {
    const { click } = await newAgent('button "Delete"');
    expect((await click('Delete')).split('\n').filter((line) => line.startsWith('-'))).toEqual([]);
    const [, ...lines] = (await click('Yes')).split('\n').filter((line) => !line.startsWith('note'));
    expect(lines).toEqual([
      expect.stringMatching(/^~ document "Shop" .*is back/),
      '- link "Order 2"',
      '- dialog "Sure" and 2 inside',
    ]);

    await server.log.command('ask');
    const reply = await (await newAgent('button "No"')).click('No');
    expect(reply).toMatch(/~ document "Shop" .*take a snapshot\n- dialog "Sure"/);
    expect(reply).not.toContain('\n+');
  });

  describe.runIf(browser === 'chromium')('a figure that ticks slowly', () => {
    test.each([
      ['1:00:#', 0],
      ['Copied #%', 0],
      ['Tick #', 200],
    ])('as %s, %i ms after a click, confirms nothing, and a counter beside it does', async (pattern, delayMs) => {
      await server.log.command('tick', pattern, delayMs);
      const { click } = await newAgent(`paragraph /^${pattern.split('#')[0]}/`);
      expect(await click('Nothing')).toContain('no change observed');
      const { clicks } = await server.log.state();
      expect(await click('Add')).toMatch(new RegExp(`^clicked [^;]*\n~ paragraph "Count ${Number(clicks) + 1}"`));
    });

    test('does not confirm the repeat of a click that did nothing', async () => {
      await server.log.command('tick', 'Idle', 0);
      const { call, click } = await newAgent('paragraph "Idle"');
      await click('Nothing');
      await server.log.command('tick', 'Round #', 0);
      await call('wait_for', { target: 'paragraph /^Round/' });
      expect(await click('Nothing')).toMatch(DOUBTED);
    });

    test('is known from earlier snapshots', async () => {
      await server.log.command('tick', 'Turn #', 0);
      await (await newAgent('paragraph /^Turn/')).click('Nothing');
      const { call, click } = await newAgent('paragraph /^Turn/');
      const turn = async () => /Turn \d+/.exec(await call('snapshot'))![0];
      const first = await turn();
      await expect.poll(turn).not.toBe(first);
      expect(await click('Nothing')).toMatch(DOUBTED);
    });
  });
});
