"""Home Assistant's core, recorder and MQTT integration. It answers each line of input with what it shows.

python hass.py FOLDER BROKER_PORT HTTP_PORT
"""

import asyncio
import json
import logging
import sys
from datetime import UTC, datetime

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.components.recorder import statistics
from homeassistant.helpers import recorder
from homeassistant.setup import async_setup_component

STATISTICS = {f"sensor.pupild_test_{name}" for name in ("footfall", "attention")}


async def main(folder, broker_port, http_port):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    config = {"http": {"server_host": ["127.0.0.1"], "server_port": int(http_port)}, "recorder": {}}
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    recorder.async_initialize_recorder(hass)
    for name in ("homeassistant", "http", "recorder", "sensor", "mqtt"):
        assert await async_setup_component(hass, name, config), name
    await hass.async_start()
    if not hass.config_entries.async_entries("mqtt"):
        flow = await hass.config_entries.flow.async_init("mqtt", context={"source": "user"})
        await hass.config_entries.flow.async_configure(
            flow["flow_id"], {"broker": "127.0.0.1", "port": broker_port}
        )
    while await asyncio.to_thread(sys.stdin.readline):
        period = (datetime(2020, 1, 1, tzinfo=UTC), None, STATISTICS, "5minute", None, {"sum"})
        sums = await recorder.get_instance(hass).async_add_executor_job(
            statistics.statistics_during_period, hass, *period
        )
        states = {state.entity_id: state.state for state in hass.states.async_all()}
        print(
            json.dumps({"states": states, "sums": {key: rows[-1] for key, rows in sums.items()}}), flush=True
        )
    await hass.async_stop()


logging.basicConfig(level=logging.WARNING)
asyncio.run(main(*sys.argv[1:]))
