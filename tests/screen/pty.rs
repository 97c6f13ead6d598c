//! The built program in a real pseudo-terminal.

use std::io::{Read, Write};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::support::{PROGRAM, User};

/// Only a broken test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Seen {
    parser: vt100::Parser,
    /// Every byte so far.
    pub raw: Vec<u8>,
    has_ended: bool,
}

impl Seen {
    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn has_sent(&self, bytes: &str) -> bool {
        memchr::memmem::find(&self.raw, bytes.as_bytes()).is_some()
    }
}

pub struct Pty {
    pub child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    seen: Arc<(Mutex<Seen>, Condvar)>,
}

impl Pty {
    pub fn start(user: &User, arguments: &[&str]) -> Self {
        Self::of(PROGRAM, user, arguments)
    }

    pub fn of(program: &str, user: &User, arguments: &[&str]) -> Self {
        let size = PtySize::default();
        let pair = portable_pty::native_pty_system().openpty(size).unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(arguments);
        command.cwd(user.folder());
        command.env_clear();
        user.environment().iter().for_each(|(name, value)| command.env(name, value));
        let child = pair.slave.spawn_command(command).unwrap();
        let parser = vt100::Parser::new(size.rows.try_into().unwrap(), size.cols.try_into().unwrap(), 0);
        let seen = Arc::new((Mutex::new(Seen { parser, raw: Vec::new(), has_ended: false }), Condvar::new()));
        let (mut output, shared) = (pair.master.try_clone_reader().unwrap(), seen.clone());
        std::thread::spawn(move || {
            let mut bytes = [0; 1 << 16];
            loop {
                let read = output.read(&mut bytes).unwrap_or_default();
                let mut seen = shared.0.lock().unwrap();
                seen.parser.process(&bytes[..read]);
                seen.raw.extend(&bytes[..read]);
                seen.has_ended = read == 0;
                shared.1.notify_all();
                if seen.has_ended {
                    return;
                }
            }
        });
        Self { child, keyboard: pair.master.take_writer().unwrap(), master: pair.master, seen }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn look<T>(&self, look: impl FnOnce(&Seen) -> T) -> T {
        look(&self.seen.0.lock().unwrap())
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&Seen) -> bool) -> &mut Self {
        let waited = self
            .seen
            .1
            .wait_timeout_while(self.seen.0.lock().unwrap(), PATIENCE, |seen| !holds(seen) && !seen.has_ended);
        let (seen, _) = waited.unwrap();
        let (has_come, screen) = (holds(&seen), seen.screen().contents());
        drop(seen);
        assert!(has_come, "waited in vain for {what}:\n{screen}");
        self
    }

    #[track_caller]
    pub fn shows(&mut self, words: &str) -> &mut Self {
        self.until(words, |seen| seen.screen().contents().contains(words))
    }

    /// Waits until nothing is being fetched.
    #[track_caller]
    pub fn settled(&mut self) -> &mut Self {
        self.shows("· as of ")
    }

    /// Asserts that the terminal is as a shell expects it.
    #[track_caller]
    pub fn is_restored(&mut self) -> &mut Self {
        self.until("the terminal to be restored", |seen| {
            let screen = seen.screen();
            let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
            !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste() || has_mouse)
        })
    }

    #[track_caller]
    pub fn exits(&mut self, code: u32) -> &mut Self {
        self.until("the end", |seen| seen.has_ended).is_restored();
        assert_eq!(self.child.wait().unwrap().exit_code(), code);
        let modes = format!("{:?}", self.master.get_termios().unwrap().local_flags);
        assert!(modes.contains("ICANON"), "the terminal is still raw: {modes}");
        self
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
