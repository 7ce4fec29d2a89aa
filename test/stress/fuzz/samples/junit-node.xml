<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="adds" time="0.001377" classname="test"/>
	<testsuite name="prices" time="0.001154" disabled="0" errors="0" tests="2" failures="1" skipped="0" hostname="host">
		<testcase name="rounds" time="0.000423" classname="test" failure="got 1">
			<failure type="testCodeFailure" message="got 1">
Error [ERR_TEST_FAILURE]: got 1
    at new Promise (&lt;anonymous>)
    at Array.map (&lt;anonymous>) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: Error: got 1
      at TestContext.&lt;anonymous> (/work/shop.test.js:2:70)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.start (node:internal/test_runner/test:702:17)
      at node:internal/test_runner/test:1133:71
      at node:internal/per_context/primordials:482:82
      at new Promise (&lt;anonymous>)
      at new SafePromise (node:internal/per_context/primordials:450:29)
      at node:internal/per_context/primordials:482:9
      at Array.map (&lt;anonymous>)
}
			</failure>
		</testcase>
		<testcase name="sums" time="0.000227" classname="test"/>
	</testsuite>
	<testcase name="imports" time="0.000149" classname="test">
		<skipped type="skipped" message="true"/>
	</testcase>
	<!-- tests 4 -->
	<!-- suites 1 -->
	<!-- pass 2 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 0 -->
	<!-- duration_ms 153.399754 -->
</testsuites>
