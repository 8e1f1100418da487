"""The testing mode: a clock that an app's tests move forward, and a reset between those tests."""
