"""`pupild doctor`: what is wrong, and how to mend it."""

import argparse
import sys

from edge.cli import settings
from edge.doctor import report, selftest
from edge.doctor.checks import examine
from edge.doctor.finding import Finding
from edge.errors import ConfigError
from edge.mqtt.connection import tls_context

REPORT_S = 60.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    settings.add_flags(parser, "source", "broker", "device_id", "model")
    parser.add_argument(
        "--report", action="store_true", help="run a minute's self-test, and print a block for a bug report"
    )


def run(args: argparse.Namespace) -> int:
    try:
        config = settings.load(args)
        tls_context(config.mqtt)
    except ConfigError as error:
        print(Finding("FAIL", "config", str(error), "Correct it, then run `pupild doctor` again."))
        return error.exit_code
    findings = []
    for finding in examine(config):
        findings.append(finding)
        if not args.report:
            print(finding, flush=True)
    if args.report:
        print(f"Measuring for {REPORT_S:g} s. Sit in front of the camera as usual.", file=sys.stderr)
        print(report.block(config, findings, selftest.run(config, REPORT_S)))
    return int(any(finding.verdict == "FAIL" for finding in findings))
