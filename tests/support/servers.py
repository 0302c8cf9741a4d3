"""Throw-away IMAP servers on loopback: Dovecot, pymap and, on request, Cyrus.

Each is a context manager with `port` (TLS), `starttls_port`, `ca_file` and `add_user(user, password)`.
"""

import grp
import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import trustme
from pymap.backend.dict import Login

from mailfilter.demo import server as demo
from mailfilter.demo.server import HOST

__all__ = ["HOST", "PASSWORD", "Cyrus", "Dovecot", "Pymap", "free_ports", "wait_for"]

PASSWORD = "correct-horse-7731"  # Dovecot takes it for any user who was not given another
SPECIAL_FOLDERS = ("Junk", "Trash", "Sent", "Archive")
VALIDITIES = itertools.count(42)


def wait_for(condition, seconds=30, what=None):
    """Return the first true result of `condition`. The limit is generous, as machines get busy."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what or condition}"
        time.sleep(0.05)
    return result


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def scratch_root():
    """Memory, if there is room: a disk takes long to delete thousands of small mailboxes."""
    is_roomy = Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").free > 1 << 30
    return "/dev/shm" if is_roomy else "/tmp"


def program(name):
    return shutil.which(name, path=f"{os.environ.get('PATH', '')}:/usr/sbin:/usr/local/sbin")


class ServerProcess:
    """A server program with a folder of its own. `stop` and `start` keep the mail and the ports."""

    environment = None
    process_group = None

    def __enter__(self):
        # Not pytest's tmp_path: mail processes drop root and must get in, and socket paths must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="imap-", dir=scratch_root()))
        self.folder.chmod(0o755)
        self.ca_file = self.folder / "ca.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        self.certificate = self.folder / "server.pem"
        authority.issue_cert(HOST, "localhost").private_key_and_cert_chain_pem.write_to_path(self.certificate)
        for _ in range(3):  # another test may take a free port before we do
            self.port, self.starttls_port = free_ports(2)
            self.configure()
            if self.start():
                return self
        output = (self.folder / "output").read_text()
        shutil.rmtree(self.folder)
        raise RuntimeError(f"{type(self).__name__} did not start:\n{output}")

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        with (self.folder / "output").open("a") as output:
            self.process = subprocess.Popen(
                self.command,
                stdout=output,
                stderr=output,
                env=self.environment,
                umask=0o022,
                process_group=self.process_group,
            )
        wait_for(lambda: self.process.poll() is not None or self.greets(), what="the server to start")
        return self.process.poll() is None

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def greets(self):
        with suppress(OSError), socket.create_connection((HOST, self.starttls_port), 5) as connection:
            return connection.recv(4) == b"* OK"
        return False


DOVECOT_CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/output
protocols = imap
listen = {host}

default_login_user = {login_user}
default_internal_user = {internal_user}
default_internal_group = {internal_group}
first_valid_uid = 1
first_valid_gid = 1

mail_fsync = never
mail_max_userip_connections = 500
auth_mechanisms = {mechanisms}
auth_failure_delay = 0
auth_username_chars =

service imap-login {{
  chroot =
  {reuse}
  process_min_avail = 1
  inet_listener imap {{
    port = {starttls_port}
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
# Without this socket, failed logins do not slow the ones after them.
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""

# A user with a file of their own has that password alone. Anyone else has the common one.
DOVECOT_2_3 = """
ssl_cert = <{certificate}
ssl_key = <{certificate}
mail_location = maildir:~/Maildir
passdb {{
  driver = passwd-file
  mechanisms = plain login
  args = {folder}/users/%u
  result_failure = continue
  result_internalfail = continue
}}
passdb {{
  # Shuts out such a user who gave the common password.
  deny = yes
  skip = authenticated
  driver = passwd-file
  mechanisms = plain login
  args = {folder}/users/%u
  result_internalfail = continue
}}
passdb {{
  driver = static
  mechanisms = plain login
  args = password={password}
  skip = authenticated
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={folder}/mail/%u allow_all_users=yes
}}
"""

DOVECOT_2_4 = """
dovecot_config_version = 2.4.0
dovecot_storage_version = 2.4.0
ssl_server_cert_file = {certificate}
ssl_server_key_file = {certificate}
mail_driver = maildir
mail_path = ~/Maildir
passdb own {{
  driver = passwd-file
  passwd_file_path = {folder}/users/%{{user}}
}}
passdb not_common {{
  deny = yes
  skip = authenticated
  driver = passwd-file
  passwd_file_path = {folder}/users/%{{user}}
}}
passdb static {{
  password = {password}
  skip = authenticated
}}
userdb static {{
  allow_all_users = yes
  fields {{
    uid = {uid}
    gid = {gid}
    home = {folder}/mail/%{{user}}
  }}
}}
"""

# Each of these is for 2.3, then for 2.4.
DOVECOT_OAUTH = (
    "passdb {{\n driver = oauth2\n mechanisms = xoauth2 oauthbearer\n args = {folder}/oauth2.conf\n}}\n",
    "oauth2 {{{introspection}}}\n",
)
DOVECOT_QUOTA = (
    "mail_plugins = quota\nplugin {{\nquota = maildir\nquota_rule = *:storage={size}\nquota_grace = 0\n}}\n",
    "mail_plugins = quota\nquota user {{\n storage_size = {size}\n storage_grace = 0\n}}\n",
)

DOVECOT_INTROSPECTION = """
introspection_mode = post
introspection_url = {url}
active_attribute = active
active_value = true
username_attribute = email
"""


class Dovecot(ServerProcess):
    """Dovecot 2.3 or 2.4. Any new user name is a new account.

    capabilities: replaces what it advertises; it still obeys the hidden commands.
    extra: more lines of config, which both versions must understand.
    quota: the size of each account, such as "100K".
    oauth_url: a token introspection endpoint that answers {"active": true, "email": USER}.
    special: the folders that exist from the start, each with the special-use flag of its name.
    prefix: "INBOX." puts all folders under the inbox.
    """

    def __init__(
        self, capabilities=None, extra="", oauth_url=None, special=SPECIAL_FOLDERS, prefix="", quota=None
    ):
        self.capabilities, self.extra, self.oauth_url = capabilities, extra, oauth_url
        self.special, self.prefix, self.quota = special, prefix, quota
        # The `dovecot` program comes with dovecot-core, which cannot speak IMAP by itself.
        helpers = [Path(root, "dovecot/imap") for root in ("/usr/lib", "/usr/libexec", "/usr/local/libexec")]
        if not program("dovecot") or not any(path.exists() for path in helpers):
            raise RuntimeError("These tests need Dovecot: run `make test`, or install dovecot-imapd.")
        self.is_2_4 = not subprocess.check_output([program("dovecot"), "--version"]).startswith(b"2.3")

    def configure(self):
        is_root = os.geteuid() == 0
        user = pwd.getpwnam("nobody") if is_root else pwd.getpwuid(os.geteuid())
        for name in ("mail", "users"):
            (self.folder / name).mkdir(exist_ok=True)
            (self.folder / name).chmod(0o755)
        os.chown(self.folder / "mail", user.pw_uid, user.pw_gid)
        config = ((DOVECOT_2_4 if self.is_2_4 else DOVECOT_2_3) + DOVECOT_CONFIG).format(
            **vars(self),
            reuse="restart_request_count = unlimited" if self.is_2_4 else "service_count = 0",
            host=HOST,
            password=PASSWORD,
            uid=user.pw_uid,
            gid=user.pw_gid,
            login_user="dovenull" if is_root else user.pw_name,
            internal_user="dovecot" if is_root else user.pw_name,
            internal_group="dovecot" if is_root else grp.getgrgid(user.pw_gid).gr_name,
            mechanisms="plain login xoauth2 oauthbearer" if self.oauth_url else "plain login",
        )
        config += f"namespace inbox {{\n inbox = yes\n prefix = {self.prefix}\n"
        config += f" separator = {self.prefix[-1:] or '/'}\n"
        for name in self.special:
            config += f" mailbox {name} {{\n  auto = subscribe\n  special_use = \\{name}\n }}\n"
        config += "}\n"
        if self.capabilities:
            config += f"imap_capability = {self.capabilities}\n"
        if self.oauth_url:
            introspection = DOVECOT_INTROSPECTION.format(url=self.oauth_url)
            self.write("oauth2.conf", introspection)
            config += DOVECOT_OAUTH[self.is_2_4].format(folder=self.folder, introspection=introspection)
        if self.quota:
            config += DOVECOT_QUOTA[self.is_2_4].format(size=self.quota)
        self.config = self.write("dovecot.conf", f"{config}{self.extra}\n")
        self.command = [program("dovecot"), "-F", "-c", self.config]

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text, encoding="utf-8")
        path.chmod(0o644)
        return path

    def add_user(self, user, password):
        if password != PASSWORD:
            self.write(f"users/{user}", f"{user}:{{PLAIN.HEX}}{password.encode().hex()}\n")

    def doveadm(self, *arguments, input=None):
        command = [program("doveadm"), "-c", self.config, *arguments]
        return subprocess.run(command, input=input, capture_output=True, check=True).stdout.decode()

    def maildir(self, user, folder="INBOX"):
        return self.folder / "mail" / user / "Maildir" / ("" if folder == "INBOX" else f".{folder}")

    def deliver_many(self, user, messages):
        """Put messages straight into the inbox's files, which is quicker than APPEND and takes any bytes."""
        for raw in messages:
            name = f"{time.time_ns()}.test"
            draft = self.maildir(user) / "tmp" / name
            draft.write_bytes(raw)
            draft.chmod(0o644)
            draft.rename(self.maildir(user) / "new" / name)

    def renumber(self, user, folder="INBOX"):
        """Give the folder a new UIDVALIDITY and its messages new UIDs, as a restore from backup does."""
        for path in self.maildir(user, folder).glob("dovecot*"):
            if path.name.startswith(("dovecot-uidlist", "dovecot.index")):
                path.unlink()
        self.doveadm("mailbox", "update", "-u", user, "--uid-validity", str(next(VALIDITIES)), folder)


CYRUS_OPTIONS = """
cyrus_user: nobody
configdirectory: {folder}/config
partition-default: {folder}/spool
sievedir: {folder}/config
idlesocket: {folder}/config/socket/idle
notifysocket: {folder}/config/socket/notify
tls_server_cert: {certificate}
tls_server_key: {certificate}
sasl_mech_list: PLAIN
sasl_pwcheck_method: alwaystrue
imapidlepoll: 1
autocreate_quota: 0
autocreate_inbox_folders: Junk | Trash | Sent | Archive
xlist-junk: Junk
xlist-trash: Trash
xlist-sent: Sent
xlist-archive: Archive
"""

CYRUS_SERVICES = """
START {{
  recover cmd="{programs}/ctl_cyrusdb -r -C {folder}/imapd.conf"
}}
SERVICES {{
  imap cmd="{programs}/imapd -C {folder}/imapd.conf" listen="{host}:{starttls_port}" proto="tcp4"
  imaps cmd="{programs}/imapd -s -C {folder}/imapd.conf" listen="{host}:{port}" proto="tcp4"
}}
"""


class Cyrus(ServerProcess):
    """Cyrus 3, which takes any password and must be started as root.

    root: where Debian's packages were unpacked with `dpkg-deb -x`. Installing them would remove Dovecot.
    """

    process_group = 0  # its own: as it stops, it signals the whole group

    def __init__(self, root):
        self.programs = Path(root, "usr/lib/cyrus/bin")
        libraries = {str(path.parent) for path in Path(root).glob("**/*-linux-gnu/lib*.so.*")}
        self.environment = os.environ | {"LD_LIBRARY_PATH": ":".join(libraries)}

    def configure(self):
        for name in ("config/db", "config/socket", "spool"):
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        options, services = self.folder / "imapd.conf", self.folder / "cyrus.conf"
        options.write_text(CYRUS_OPTIONS.format(**vars(self)))
        services.write_text(CYRUS_SERVICES.format(**vars(self), host=HOST))
        for path in (self.folder, *self.folder.rglob("*")):
            shutil.chown(path, "nobody")
        self.command = [f"{self.programs}/master", "-C", options, "-M", services, "-p", self.folder / "pid"]

    def add_user(self, user, password):
        """An account comes into being at its first login."""


class Pymap(demo.Pymap):
    """The demo's server, with a second port that serves the same mail by STARTTLS."""

    def __enter__(self):
        super().__enter__()
        config = self.configure(starttls=True)
        config.set_cache = self.login.config.set_cache
        login = Login(config)
        login.users_dict = self.login.users_dict
        self.starttls_port = self.listen(login, None)
        return self
