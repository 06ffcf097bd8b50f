"""Runs the vendor-neutral part of rdma-core's suite, unpacked in ./tests, and prints each test's outcome and name."""
import pathlib
import sys
import unittest

sys.path.insert(0, 'tests')
from args_parser import parser

parser.parse_args()
modules = [f'tests.{file.stem}' for file in sorted(pathlib.Path('tests').glob('test_*.py'))
           if not file.stem.startswith(('test_mlx5', 'test_efa', 'test_cuda'))]
cases = [case for module in unittest.defaultTestLoader.loadTestsFromNames(modules)
         for test_class in module for case in test_class]
for case in cases:
    result = case.run()
    for _, trace in result.errors + result.failures:
        print(trace, file=sys.stderr)
    print('fail' if not result.wasSuccessful() else 'skip' if result.skipped else 'pass', case.id(), flush=True)
