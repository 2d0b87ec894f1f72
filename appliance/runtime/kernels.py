"""Getting the kernels ready. A child compiles them, and takes the compiler's memory with it."""

import logging
from contextlib import closing

from appliance.perception.tracker import Tracker
from appliance.runtime.assessor import load_observer_kernels
from appliance.site.camera import Camera
from appliance.site.schema import REFERENCE_SITE
from appliance.system.workers import Child
from native.compiling import NotCompiled, cached_only

logger = logging.getLogger(__name__)


def load_kernels() -> None:
    try:
        with cached_only():
            _run_kernels()
    except NotCompiled:
        logger.info("compiling the kernels, which are kept for the next start")
        with closing(Child(_run_kernels)) as child:
            child.wait(None)
            if child.exit_code == 0:
                _run_kernels()  # compiles after all, if the disk had no room for them


def _run_kernels() -> None:
    Tracker([Camera.of(REFERENCE_SITE.sensors[0])], [None])
    load_observer_kernels()
