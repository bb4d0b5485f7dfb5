//! A real sshd on loopback with throwaway keys, behind a link that can be slowed, frozen and cut.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use memloupe::worker::{Remote, Target};
use tempfile::TempDir;

use super::command::{Run, command, run};

pub struct Server {
    /// Also the remote user's home.
    home: TempDir,
    sshd: Child,
    pub link: Arc<Link>,
}

#[derive(Default)]
pub struct Link {
    one_way: Duration,
    pub is_frozen: AtomicBool,
    sockets: Mutex<Vec<TcpStream>>,
}

impl Server {
    /// `gpu` logs in, as does `shared` over one lasting connection. `stranger` has the wrong key, and the
    /// key of `unknown` is not trusted.
    pub fn start(round_trip: Duration) -> Self {
        let home = tempfile::tempdir().unwrap();
        for key in ["host", "user", "stranger"] {
            let mut keygen = Command::new("ssh-keygen");
            assert!(
                keygen
                    .args(["-qt", "ed25519", "-N", "", "-f"])
                    .arg(home.path().join(key))
                    .status()
                    .unwrap()
                    .success()
            );
        }
        let (sshd, address) = start_sshd(home.path());
        let link = Arc::new(Link { one_way: round_trip / 2, ..Link::default() });
        let server = Self { home, sshd, link };
        server.configure_client(server.link.listen(address));
        let binary = super::binary();
        server.script(".cargo/bin/memloupe", &format!("echo $$ > ~/pid; exec '{}' \"$@\"", binary.display()));
        server
    }

    fn configure_client(&self, port: u16) {
        let home = self.home.path().display();
        let host_key = std::fs::read_to_string(self.path("host.pub")).unwrap();
        std::fs::write(self.path("known_hosts"), format!("trusted {host_key}")).unwrap();
        // The last two lines are habits that would break the protocol if they were obeyed.
        let config = format!(
            "Host stranger\nIdentityFile {home}/stranger\n\
             Host unknown\nHostKeyAlias unknown\n\
             Host shared\nControlMaster auto\nControlPath {home}/master\nControlPersist 30\n\
             Host gpu shared\nIdentityFile {home}/user\n\
             Host *\nHostName 127.0.0.1\nPort {port}\nHostKeyAlias trusted\nBatchMode yes\n\
             IdentityFile none\nIdentitiesOnly yes\nIdentityAgent none\n\
             UserKnownHostsFile {home}/known_hosts\nGlobalKnownHostsFile none\n\
             RequestTTY force\nRemoteCommand false\n"
        );
        std::fs::write(self.path("ssh_config"), config).unwrap();
        self.script("ssh", &format!("exec ssh -F '{home}/ssh_config' \"$@\""));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Puts a shell script in the home folder.
    pub fn script(&self, name: &str, body: &str) {
        // A file that this process wrote could still be open in another test's fork, and so refuse to run.
        let write = r#"mkdir -p "${0%/*}" && printf '#!/bin/sh\n%s\n' "$1" > "$0" && chmod +x "$0""#;
        assert!(
            Command::new("sh").args(["-c", write]).arg(self.path(name)).arg(body).status().unwrap().success()
        );
    }

    /// The simulator on `host`.
    pub fn target(&self, host: &str) -> Target {
        let remote = Some(Remote::new(host.parse().unwrap(), None));
        Target { remote, ssh: self.path("ssh"), ..super::simulator() }
    }

    /// Runs the local binary with this server's ssh configuration.
    pub fn memloupe(&self, args: &[&str]) -> Run {
        run(command().env("MEMLOUPE_SSH", self.path("ssh")).args(args))
    }

    /// The process of the worker that started last.
    pub fn worker_id(&self) -> u32 {
        std::fs::read_to_string(self.path("pid")).unwrap().trim().parse().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.link.cut();
        self.sshd.kill().ok();
        self.sshd.wait().ok();
    }
}

fn start_sshd(home: &Path) -> (Child, SocketAddr) {
    // Only an sshd that runs as root needs this folder, and only root can make it.
    std::fs::create_dir_all("/run/sshd").ok();
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let shown = home.display();
    let config = format!(
        "ListenAddress {address}\nHostKey {shown}/host\nAuthorizedKeysFile {shown}/user.pub\nPidFile none\n\
         AuthenticationMethods publickey\nStrictModes no\nUsePAM no\nPermitUserRC no\n\
         SetEnv HOME={shown} PATH={shown}/bin:/usr/bin:/bin CUDA_VISIBLE_DEVICES=-1\n\
         ForceCommand cd; cat banner 2>/dev/null; eval \"$SSH_ORIGINAL_COMMAND\"\n"
    );
    std::fs::write(home.join("sshd_config"), config).unwrap();
    let mut command = Command::new("/usr/sbin/sshd");
    let mut sshd = command.arg("-Df").arg(home.join("sshd_config")).stdin(Stdio::null()).spawn().unwrap();
    super::wait_until("sshd listens", || {
        assert_eq!(sshd.try_wait().unwrap(), None, "sshd ended");
        TcpStream::connect(address).is_ok()
    });
    (sshd, address)
}

impl Link {
    fn listen(self: &Arc<Self>, server: SocketAddr) -> u16 {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, link) = (listener.local_addr().unwrap().port(), Arc::clone(self));
        thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let Ok(far) = TcpStream::connect(server) else { return };
                link.carry(near.try_clone().unwrap(), far.try_clone().unwrap());
                link.carry(far.try_clone().unwrap(), near.try_clone().unwrap());
                link.sockets.lock().unwrap().extend([near, far]);
            }
        });
        port
    }

    fn carry(self: &Arc<Self>, mut from: TcpStream, mut to: TcpStream) {
        let (link, (sender, in_flight)) = (Arc::clone(self), mpsc::channel());
        to.set_nodelay(true).unwrap();
        thread::spawn(move || {
            let mut chunk = vec![0; 1 << 16];
            while let Ok(length @ 1..) = from.read(&mut chunk) {
                sender.send((Instant::now(), chunk[..length].to_vec())).ok();
            }
        });
        thread::spawn(move || {
            for (sent, chunk) in in_flight {
                thread::sleep(link.one_way.saturating_sub(sent.elapsed()));
                super::wait_until("the link thaws", || !link.is_frozen.load(Ordering::Relaxed));
                to.write_all(&chunk).ok();
            }
            to.shutdown(Shutdown::Write).ok();
        });
    }

    /// Drops every connection. New ones still work.
    pub fn cut(&self) {
        for socket in self.sockets.lock().unwrap().drain(..) {
            socket.shutdown(Shutdown::Both).ok();
        }
    }
}
