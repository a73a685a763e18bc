// What a browser itself puts on a page: its prompts and its date fields. The page's own log is the judge.
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { isAvailable } from '../support/apps.ts';
import { useDesktop } from '../support/desktop.ts';
import { CHROMIUM_EXPOSED, useAgent, useBusyPerson } from '../support/session.ts';
import { startWebServer, type WebServer } from '../support/web.ts';

const PAGE = `<!doctype html><title>Booking</title><script src="/page.js"></script>
<button onclick="fixture.log('answer', { value: confirm('Sure?') })">Ask</button>
<button onclick="fixture.log('answer', { value: prompt('Who?') })">Prompt</button>
<input aria-label="Guest"> <input aria-label="Day" type="date"> <input aria-label="Hour" type="time" value="09:15">
<input aria-label="Return" type="datetime-local">
<script>
  const inputs = [...document.querySelectorAll('input')];
  fixture.serve({}, () => Object.fromEntries(inputs.map((input) => [input.ariaLabel, input.value])));
</script>`;

describe.each((['chromium', 'firefox'] as const).filter(isAvailable))('%s', (browser) => {
  const desktop = useDesktop();
  const { call, refusal } = useAgent(desktop);
  useBusyPerson(desktop);
  let web: WebServer;

  beforeAll(async () => {
    web = desktop.own(await startWebServer({ '/': PAGE }));
    await desktop.launch(browser, [...(browser === 'chromium' ? CHROMIUM_EXPOSED : []), web.url]);
    await call('wait_for', { window: 'Booking', target: 'button "Ask"', timeoutMs: 30_000 });
  });
  beforeEach(() => web.log.clear());

  test('a prompt is answered as soon as it shows', async () => {
    const steps = [
      { tool: 'click', target: 'button "Ask"' },
      { tool: 'click', target: 'button "OK"', timeoutMs: 20_000 },
    ];
    await call('run_steps', { steps });
    expect(await web.log.waitFor('answer')).toMatchObject({ value: true });
  });

  test('the page waits behind a prompt, and keys go to the prompt', async () => {
    await call('click', { target: 'button "Prompt"' });
    await call('wait_for', { target: 'dialog textbox', timeoutMs: 20_000 });
    for (const [tool, args] of [
      ['click', { target: 'button "Ask"' }],
      ['type_text', { target: 'textbox "Guest"', text: 'wrong' }],
    ] as const)
      expect(await refusal(tool, { ...args, timeoutMs: 0 })).toMatch(/^not_actionable: .* waits behind dialog/);
    expect(await call('type_text', { text: 'Zoë', submit: true })).not.toMatch(/into (document|button)/);
    expect(await web.log.waitFor('answer')).toMatchObject({ value: 'Zoë' });
    expect(await web.log.state()).toMatchObject({ Guest: '' });
  });

  test('dates and times are set in ISO 8601, as they show, or by part', async () => {
    for (const [target, value, state] of [
      ['textbox "Day"', '2027-03-04', { Day: '2027-03-04' }],
      ['textbox "Day"', '12/1/1999', { Day: '1999-12-01' }],
      ['textbox "Day" spinbutton /^Year/', 2001, { Day: '2001-12-01' }],
      ['textbox "Hour"', '00:05', { Hour: '00:05' }],
      ['textbox "Hour"', '1:30 pm', { Hour: '13:30' }],
      ['textbox "Return"', '2028-02-29T23:59', { Return: '2028-02-29T23:59' }],
      ['textbox "Return"', '', { Return: '' }],
    ] as const) {
      await call('set_value', { target, value });
      expect(await web.log.state()).toMatchObject(state);
    }
    expect(await call('snapshot')).toMatch(/textbox "Day" e\d+ ="12\/01\/2001"\n/);
  });

  test('what is no date is refused', async () => {
    const before = await web.log.state();
    expect(await refusal('set_value', { target: 'textbox "Day"', value: 'tomorrow' })).toMatch(
      /^invalid: .*"Month.*"Day.*"Year/,
    );
    expect(await refusal('type_text', { target: 'textbox "Day"', text: '2027-03-04' })).toContain('set_value');
    expect(await refusal('set_value', { target: 'textbox "Day"', value: '2027-02-30' })).toMatch(/^invalid: /);
    expect(await web.log.state()).toEqual(before);
    expect(await refusal('set_value', { target: 'textbox "Day"', value: '31/12/2027' })).toMatch(/^not_actionable: /);
  });
});
