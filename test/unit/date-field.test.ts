import { expect, test } from 'vitest';
import { entriesFor } from '../../src/act/date-field.ts';

const AMERICAN = ['Month Birth day', 'Day Birth day', 'Year Birth day'];
const GERMAN = ['Tag', 'Monat', 'Jahr'];
const HALF_DAYS = ['Hours', 'Minutes', 'AM/PM'];

test.each([
  ['2027-03-04', AMERICAN, ['03', '04', '2027']],
  [' 2027-3-4 ', GERMAN, ['04', '03', '2027']],
  ['4.3.2027', GERMAN, ['04', '03', '2027']],
  ['2027-03', ['Month', 'Year'], ['03', '2027']],
  ['12:00', HALF_DAYS, ['12', '00', 'PM']],
  ['00:05', HALF_DAYS, ['12', '05', 'AM']],
  ['9:30pm', HALF_DAYS, ['09', '30', 'pm']],
  ['13:05:09', ['Hours', 'Minutes', 'Seconds', 'AM/PM'], ['01', '05', '09', 'PM']],
  ['2027-03-04 13:05', [...GERMAN, 'Stunden', 'Minuten'], ['04', '03', '2027', '13', '05']],
  ['3/4/2027 13:05', [...AMERICAN, ...HALF_DAYS], ['03', '04', '2027', '01', '05', 'PM']],
])('%j is entered part by part', (value, parts, entries) => {
  expect(entriesFor(value, parts)).toEqual(entries);
});

test.each([
  ['2027-03-04', ['Päivä', 'Kuukausi', 'Vuosi']],
  ['2027-02-29', AMERICAN],
  ['2027-03-04T10:00', AMERICAN],
  ['2027-03-04', ['Month', 'Year']],
  ['2027/03/04', AMERICAN],
  ['March 4, 2027', AMERICAN],
  ['3/4/27', AMERICAN],
  ['24:00', HALF_DAYS],
  ['10', HALF_DAYS],
])('%j is not guessed at', (value, parts) => {
  expect(entriesFor(value, parts)).toBeUndefined();
});
