//! Takes over the terminal, and gives it back as it was however the program ends.

use std::io::{self, BufWriter, Stdout, stdout};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::style::Print;
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use crate::tui::App;
use crate::tui::widgets::theme;

/// A frame goes out in one write, so that no half of it is ever shown.
const FRAME_BYTES: usize = 256 << 10;

pub struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    captures_mouse: bool,
    has_colour: bool,
}

impl Screen {
    pub fn enter(captures_mouse: bool) -> io::Result<Self> {
        let (report, drawer) = (std::panic::take_hook(), std::thread::current().id());
        std::panic::set_hook(Box::new(move |panic| {
            // Another thread's panic comes back as its task's error, and printing it now would only smear the screen.
            if std::thread::current().id() == drawer {
                leave();
                report(panic);
            }
        }));
        let terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, stdout())))?;
        let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let mut screen = Self { terminal, captures_mouse, has_colour };
        screen.take_over()?;
        Ok(screen)
    }

    fn take_over(&mut self) -> io::Result<()> {
        terminal::enable_raw_mode()?;
        execute!(stdout(), EnterAlternateScreen, Clear(ClearType::All))?;
        // Pasted text is then never taken for keys. Old Windows consoles lack it.
        execute!(stdout(), EnableBracketedPaste).ok();
        // The screen is blank, and so must be the frame that the next one is compared with.
        self.terminal.swap_buffers();
        if self.captures_mouse { self.capture_mouse(true) } else { Ok(()) }
    }

    pub fn draw(&mut self, app: &mut App) -> io::Result<()> {
        let drawn = self.terminal.draw(|frame| {
            app.draw(frame);
            if !self.has_colour {
                theme::remove_colour(frame.buffer_mut());
            }
        });
        drawn.map(drop)
    }

    /// Gives the terminal back while `borrower` runs.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> io::Result<T> {
        leave();
        let outcome = borrower();
        self.take_over().map(|()| outcome)
    }

    pub fn capture_mouse(&mut self, captures: bool) -> io::Result<()> {
        self.captures_mouse = captures;
        if captures { execute!(stdout(), EnableMouseCapture) } else { execute!(stdout(), DisableMouseCapture) }
    }

    pub fn ring(&self) -> io::Result<()> {
        execute!(stdout(), Print('\x07'))
    }

    /// Through the terminal (OSC 52), which works over SSH too.
    pub fn copy(&self, text: &str) -> io::Result<()> {
        execute!(stdout(), CopyToClipboard::to_clipboard_from(text))
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        leave();
    }
}

/// Each step is tried whatever became of the others. Leaving twice would move the cursor.
fn leave() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        execute!(stdout(), DisableMouseCapture).ok();
        execute!(stdout(), DisableBracketedPaste).ok();
        execute!(stdout(), LeaveAlternateScreen, cursor::Show).ok();
        terminal::disable_raw_mode().ok();
    }
}
