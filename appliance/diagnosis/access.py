"""What the engine may write to, judged from another user's seat."""

import os
import pwd
import stat
from pathlib import Path

_SERVICE_USER = "tagfloor"


def engine_user() -> pwd.struct_passwd:
    """Where tagfloor is not installed as a service, whoever asks will run it."""
    try:
        return pwd.getpwnam(_SERVICE_USER)
    except KeyError:
        return pwd.getpwuid(os.getuid())


def engine_may_write(path: Path) -> bool:
    user = engine_user()
    if user.pw_uid == os.getuid():
        return os.access(path, os.R_OK | os.W_OK)
    if not os.access(path, os.F_OK):
        return False
    about = path.stat()
    if about.st_uid == user.pw_uid:
        return bool(about.st_mode & stat.S_IWUSR)
    is_member = about.st_gid in os.getgrouplist(user.pw_name, user.pw_gid)
    return bool(about.st_mode & (stat.S_IWGRP if is_member else stat.S_IWOTH))
