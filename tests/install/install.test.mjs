import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { HOSTS, PLUGIN } from "../support/claude.mjs";
import { REPOSITORY } from "../support/sandbox.mjs";
import { needs } from "../support/system.mjs";
import { machine } from "./machine.mjs";

const ODD_HOME = "my 100% $HOME";
const unit = (box, kind) => join(box.home, `.config/systemd/user/fjcd.${kind}`);
const agent = (box) => join(box.home, "Library/LaunchAgents/local.fjcd.plist");
const flat = (text) => text.replace(/\s+/g, " ");

function contents(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.sort().map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

function plist(file) {
  const script = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
  return JSON.parse(execFileSync("python3", ["-c", script, file]));
}

/** systemd's own reading of the units. */
async function verified(box, ...files) {
  const flags = ["--user", "--man=no", "--generators=no", "--recursive-errors=no", "verify"];
  const env = { XDG_RUNTIME_DIR: box.root, SYSTEMD_LOG_LEVEL: "debug" };
  const { code, stdout, stderr } = await box.run("systemd-analyze", [...flags, ...files], { env });
  assert.equal(code, 0, stderr.slice(-2_000));
  return stdout;
}

for (const host of HOSTS) {
  test(`after install, Claude Code ${host.version} prunes with nothing on PATH; after uninstall it does not`, async (t) => {
    const box = await machine(t, { host, home: ODD_HOME });
    const { code, stdout, stderr } = await box.fjcd(["install"]);
    assert.equal(code, 0, stdout + stderr);
    assert.match(
      flat(stdout),
      /without a service manager.* registered as fjcd@fjcd.* Judge The local judge.* Sent out Nothing\. On disk .* for 30 days, and at most 1 GiB/,
    );
    assert.equal(await box.session(), "pruned");

    assert.equal((await box.fjcd(["uninstall"])).code, 0);
    assert.deepEqual([await box.plugins(), await box.pid()], [[], undefined]);
    assert.deepEqual(
      [existsSync(join(box.home, ".local/share/fjcd")), readdirSync(join(box.state, "archive")).length],
      [false, 1],
    );
    assert.equal(await box.session(), "summary");

    const foreign = box.write(join(box.state, "mine.txt"), "");
    assert.equal((await box.fjcd(["uninstall", "--purge"])).code, 0);
    assert.deepEqual([readdirSync(box.state).sort(), existsSync(foreign)], [["fjcd.lock", "mine.txt"], true]);
  });
}

for (const home of [ODD_HOME, `o'brien "\\ $x`]) {
  test(`systemd reads the units as meant when HOME is ${home}`, needs("systemd-analyze"), async (t) => {
    const box = await machine(t, { manager: "systemctl", home, host: null });
    const { code, stdout } = await box.fjcd(["install"], { env: { TYPESAFE_API_KEY: "the-secret" } });
    assert.match(
      flat(stdout),
      /at each login by systemd.* not registered.* Judge Jev.* go to https:\/\/api\.typesafe\.ai, with secrets masked/,
    );
    assert.doesNotMatch(stdout + Object.values(contents(join(box.home, ".config"))), /the-secret/);
    assert.deepEqual(
      [code, box.commands().filter((line) => /reload|enable|restart/.test(line))],
      [
        0,
        ["daemon-reload", "enable fjcd.socket fjcd.service", "restart fjcd.socket fjcd.service"].map(
          (rest) => `systemctl --user ${rest}`,
        ),
      ],
    );
    const dump = await verified(box, unit(box, "socket"), unit(box, "service"));
    const printed = box.socket.replace(/['"\\]/g, "\\$&");
    for (const line of [`ListenStream: ${printed}\n`, `Environment: FJCD_HOME=${box.state}\n`, "Type: notify\n"]) {
      assert.ok(dump.includes(line), line);
    }

    await box.fjcd(["uninstall"]);
    assert.ok(box.commands().includes("systemctl --user disable --now fjcd.socket fjcd.service"));
    assert.deepEqual(contents(join(box.home, ".config")), {});
  });
}

test("the checked-in units work by hand", needs("systemd-analyze"), async (t) => {
  const box = await machine(t);
  box.write(join(box.home, ".cargo/bin/fjcd"), "", { mode: 0o755 });
  const dump = await verified(box, ...["socket", "service"].map((kind) => join(REPOSITORY, `systemd/fjcd.${kind}`)));
  assert.ok(dump.includes(`ListenStream: ${box.socket}\n`));
});

test("launchd gets the checked-in agent with this machine's paths", async (t) => {
  const box = await machine(t, { manager: "launchctl", home: "a <b> & 5%", host: null });
  assert.equal((await box.fjcd(["install"])).code, 0);
  const byHand = plist(join(REPOSITORY, "launchd/local.fjcd.plist"));
  assert.deepEqual(
    [byHand.Label, byHand.RunAtLoad, byHand.KeepAlive, byHand.Umask],
    ["local.fjcd", true, { SuccessfulExit: false }, 0o77],
  );
  assert.deepEqual(plist(agent(box)), {
    ...byHand,
    ProgramArguments: [join(box.bin, "fjcd"), "serve", "--managed", "--log-file"],
    EnvironmentVariables: { FJCD_HOME: box.state },
    StandardErrorPath: join(box.env.HOME, "Library/Logs/fjcd.log"),
  });
  assert.equal(box.commands().at(-1), `launchctl bootstrap gui/${process.getuid()} ${agent(box)}`);

  await box.fjcd(["uninstall"]);
  assert.deepEqual(
    [box.commands().at(-1), existsSync(agent(box))],
    [`launchctl bootout gui/${process.getuid()}/local.fjcd`, false],
  );
});

test("launchd gets the agent once the one before has gone", async (t) => {
  const box = await machine(t, { manager: "launchctl", host: null });
  const leaving = join(box.root, "leaving");
  const launchctl = `#!/bin/sh
    case $1 in
      bootout) touch ${leaving}.1 ${leaving}.2 ${leaving}.3;;
      bootstrap) for file in ${leaving}.*; do rm $file && echo "Bootstrap failed: 5" >&2 && exit 5; done; touch ${box.root}/loaded;;
    esac`;
  box.write(join(box.root, "tools/launchctl"), launchctl);
  const { code, stdout } = await box.fjcd(["install"]);
  assert.deepEqual([code, existsSync(join(box.root, "loaded"))], [0, true], stdout);
});

test("an agent that launchd goes on refusing is reported", async (t) => {
  const box = await machine(t, { manager: "launchctl", refuses: `gui/${process.getuid()}`, host: null });
  const { code, stdout } = await box.fjcd(["install"]);
  assert.match(flat(stdout), /✗ Daemon: `launchctl bootstrap .* Refused/);
  assert.equal(code, 1);
});

test("a dry run shows each step and takes none", async (t) => {
  const box = await machine(t, { manager: "systemctl" });
  const { stdout } = await box.fjcd(["install", "--dry-run"]);
  assert.match(
    stdout,
    /write ~\/\.config\/systemd\/user\/fjcd\.socket[\s\S]*claude plugin install fjcd@fjcd[\s\S]*Nothing has changed/,
  );
  assert.deepEqual([box.commands(), await box.plugins()], [["systemctl --user show-environment"], []]);
  assert.deepEqual(
    [".config", ".local"].filter((name) => existsSync(join(box.home, name))),
    [],
  );
});

test("installing again replaces the plugin and the daemon, and keeps the options", async (t) => {
  const box = await machine(t, { manager: "systemctl" });
  await box.fjcd(["install"]);
  await box.claude("plugin", "install", "fjcd@fjcd", "--config", "archive=false");
  const [unpacked, first] = [join(box.home, ".local/share/fjcd/plugin"), await box.pid()];
  box.write(join(unpacked, "hooks/register.ts"), "an older release");

  const { json } = await box.fjcd(["install", "--json"]);
  assert.match(json.disclosure.staysOnDisk, /^Decisions only/);
  assert.notEqual(await box.pid(), first);
  assert.deepEqual(contents(join(unpacked, "hooks")), contents(join(PLUGIN, "hooks")));
  const { version } = (await box.get("/v1/health")).json;
  assert.deepEqual(
    (await box.plugins()).map((plugin) => [plugin.id, plugin.version]),
    [["fjcd@fjcd", version]],
  );
});

test("a service that does not start is reported, and the plugin works without it", async (t) => {
  const box = await machine(t, { manager: "systemctl", refuses: "restart" });
  const { code, stdout, stderr } = await box.fjcd(["install"]);
  assert.match(flat(stdout + stderr), /✗ Daemon: `systemctl --user restart .* Refused ✓ Plugin.* hint: /);
  assert.deepEqual([code, await box.session()], [1, "pruned"]);
});

test("a line break in a path is refused before anything is written", async (t) => {
  const box = await machine(t, { manager: "systemctl", home: "a\nExecStartPre=b" });
  assert.match((await box.fjcd(["install"])).stderr, /has a control code/);
  assert.ok(!existsSync(join(box.home, ".config")));
});

test("the repository is a marketplace too", async (t) => {
  const box = await machine(t);
  box.env.PATH += `:${box.bin}`;
  for (const folder of [REPOSITORY, PLUGIN])
    assert.equal((await box.claude("plugin", "validate", "--strict", folder)).code, 0);
  await box.claude("plugin", "marketplace", "add", REPOSITORY);
  await box.claude("plugin", "install", "fjcd@fjcd");
  assert.equal(await box.session(), "pruned");
});
