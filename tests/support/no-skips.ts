/** A reporter for CI, which has all that any suite needs: there, a skipped test is a failure. */
export default class NoSkips {
  onTestRunEnd(modules) {
    const testsThat = (state) => modules.flatMap((module) => [...module.children.allTests(state)]);
    const skipped = testsThat('skipped');
    for (const test of skipped) console.error(`Skipped: ${test.fullName}`);
    if (skipped.length > 0) process.exitCode = 1;
    console.log(
      `${testsThat('passed').length} passed, ${testsThat('failed').length} failed, ${skipped.length} skipped`,
    );
  }
}
