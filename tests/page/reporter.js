// Prints what fails, and the count that the other tests end with.
export default async function* report(events) {
  let [passed, failed] = [0, 0];
  for await (const { type, data } of events) {
    if (type === 'test:pass') passed++;
    if (type !== 'test:fail') continue;
    failed++;
    yield `FAIL ${data.name}\n${data.details.error.cause?.stack ?? data.details.error.stack}\n`;
  }
  yield `${passed} passed, ${failed} failed\n`;
}
