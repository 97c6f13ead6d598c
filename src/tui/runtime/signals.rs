//! The signals that end the program, and Ctrl-Z.

pub use self::platform::{Signals, suspend};

#[cfg(unix)]
mod platform {
    use futures_util::future::select_all;
    use rustix::process;
    use tokio::signal::unix::{Signal, SignalKind, signal};

    pub struct Signals(Vec<(SignalKind, Signal)>);

    impl Signals {
        pub fn new() -> std::io::Result<Self> {
            let kinds = [SignalKind::hangup(), SignalKind::interrupt(), SignalKind::quit(), SignalKind::terminate()];
            kinds.into_iter().map(|kind| Ok((kind, signal(kind)?))).collect::<Result<_, _>>().map(Self)
        }

        /// Drops the signals that keys have sent so far: they were meant for the program that had the terminal.
        pub fn forget_keyboard(&mut self) -> std::io::Result<()> {
            let mut typed =
                self.0.iter_mut().filter(|(kind, _)| [SignalKind::interrupt(), SignalKind::quit()].contains(kind));
            typed.try_for_each(|(kind, listener)| signal(*kind).map(|fresh| *listener = fresh))
        }

        /// Waits for one, and gives its number.
        pub async fn ending(&mut self) -> u8 {
            let (_, index, _) = select_all(self.0.iter_mut().map(|(_, signal)| Box::pin(signal.recv()))).await;
            self.0[index].0.as_raw_value() as u8
        }
    }

    /// Stops the whole job, as the terminal would, since a wrapper such as `gh` may be waiting on us.
    pub fn suspend() {
        process::kill_current_process_group(process::Signal::TSTP).ok();
    }
}

#[cfg(not(unix))]
mod platform {
    const INTERRUPT: u8 = 2;

    pub struct Signals;

    impl Signals {
        pub fn new() -> std::io::Result<Self> {
            Ok(Self)
        }

        /// Nothing is heard but while `ending` waits.
        pub fn forget_keyboard(&mut self) -> std::io::Result<()> {
            Ok(())
        }

        pub async fn ending(&mut self) -> u8 {
            match tokio::signal::ctrl_c().await {
                Ok(()) => INTERRUPT,
                Err(_) => std::future::pending().await,
            }
        }
    }

    /// There is no job control here.
    pub fn suspend() {}
}
