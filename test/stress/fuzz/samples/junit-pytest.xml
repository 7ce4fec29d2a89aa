<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="1" skipped="1" tests="3" time="0.038" timestamp="2026-12-26T19:54:58.109646+00:00" hostname="host"><testcase classname="test_shop" name="test_adds" time="0.001" /><testcase classname="test_shop" name="test_rounds" time="0.001"><failure message="assert 1 == 2">&gt;   def test_rounds(): assert 1 == 2
                       ^^^^^^^^^^^^^
E   assert 1 == 2

test_shop.py:3: AssertionError</failure></testcase><testcase classname="test_shop" name="test_imports" time="0.000"><skipped type="pytest.skip" message="slow">/work/test_shop.py:4: slow</skipped></testcase></testsuite></testsuites>