//! Drives the screen in memory, with a settled session behind it.

use std::sync::Arc;

use checksift::forge::Hosts;
use checksift::model::{Repo, Target};
use checksift::session::{Connection, Depth, Opened, Session, Workspace};
use checksift::store::{Config, Folders};
use checksift::tui::{App, Effect, LogFile, Message, Request};
use crossterm::event::{Event, KeyCode};
use itertools::Itertools;
use jiff::tz::TimeZone;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::support::{GitHub, NUMBER, REPO, TOKEN};

pub struct Driver {
    app: App,
    terminal: Terminal<TestBackend>,
    workspace: Workspace,
    repo: Repo,
    session: Session,
    /// The links opened and the text copied.
    pub handed_over: Vec<String>,
    runtime: Runtime,
    _home: TempDir,
}

impl Driver {
    pub fn demo(width: u16, height: u16) -> Self {
        Self::new(width, height, |folders| {
            let Opened { workspace, repo, locator } = Opened::demo(Config::default(), folders).unwrap();
            (workspace, locator.as_target(&repo).unwrap())
        })
    }

    pub fn of(github: &GitHub, width: u16, height: u16) -> Self {
        let environment = [("GITHUB_API_URL", github.url()), ("GH_TOKEN", TOKEN)];
        let hosts = Hosts::new(environment.map(|(name, value)| (name.into(), value.into())).into(), &[]).unwrap();
        let host = hosts.host(&"https://github.com".parse().unwrap(), false).unwrap();
        Self::new(width, height, |folders| {
            (
                Workspace::new(Connection::Live(host), Config::default(), folders),
                Target::pull(REPO.parse().unwrap(), NUMBER),
            )
        })
    }

    fn new(width: u16, height: u16, open: impl FnOnce(&Folders) -> (Workspace, Target)) -> Self {
        let home = tempfile::tempdir().unwrap();
        let [config, cache, state] = ["config", "cache", "state"].map(|name| home.path().join(name));
        let (workspace, target) = open(&Folders { config, cache, state });
        let mut driver = Self {
            app: App::new(String::new(), true, TimeZone::UTC),
            terminal: Terminal::new(TestBackend::new(width, height)).unwrap(),
            repo: target.repo.clone(),
            session: Session::new(workspace.clone(), target, Depth::Findings),
            workspace,
            handed_over: Vec::new(),
            runtime: Runtime::new().unwrap(),
            _home: home,
        };
        driver.runtime.block_on(async { driver.session.start().unwrap() });
        driver.refresh();
        driver
    }

    pub fn refresh(&mut self) {
        let view = self.runtime.block_on(async {
            self.session.refresh(true);
            self.session.settle(|_| {}).await.unwrap()
        });
        self.tell(Message::View(view));
    }

    fn tell(&mut self, message: Message) {
        for effect in self.app.update(message) {
            self.answer(effect).into_iter().for_each(|answer| self.tell(answer));
        }
        self.terminal.draw(|frame| self.app.draw(frame)).unwrap();
    }

    fn answer(&mut self, effect: Effect) -> Option<Message> {
        match effect {
            Effect::Browse(link) => self.handed_over.push(link.to_string()),
            Effect::Copy(text) => self.handed_over.push(text),
            Effect::SearchLog(seek) => return Some(Message::LogSearched(seek.run())),
            Effect::Ask(Request::OpenLog(check)) => {
                let file = self.runtime.block_on(self.workspace.log_file(&self.repo, &check));
                let file = file.map(|file| Arc::new(LogFile::index(file).unwrap()));
                return Some(Message::LogOpened(check.id, file.map_err(|error| error.to_string().into())));
            }
            Effect::Ask(Request::Mark(edit, words)) => {
                let _inside = self.runtime.enter();
                self.session.edit_marks(edit).unwrap();
                return Some(Message::Marked(self.session.view()?.clone(), words));
            }
            _ => {}
        }
        None
    }

    pub fn send(&mut self, event: Event) {
        self.tell(Message::Input(event));
    }

    /// Each character is a key. `\n` is Enter, and `\x1b` Esc.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x08' => KeyCode::Backspace,
                '\x1b' => KeyCode::Esc,
                letter => KeyCode::Char(letter),
            };
            self.send(Event::Key(code.into()));
        }
        self
    }

    pub fn resize(&mut self, width: u16, height: u16) {
        self.terminal.backend_mut().resize(width, height);
        self.send(Event::Resize(width, height));
    }

    /// The frame, with `▶` in the margin of the rows that are in reverse video from their start.
    pub fn text(&self) -> String {
        let buffer = self.terminal.backend().buffer();
        let rows = buffer.content.chunks(usize::from(buffer.area.width).max(1)).map(|cells| {
            let is_selected =
                cells.get(2).is_some_and(|cell| cell.modifier.contains(ratatui::style::Modifier::REVERSED));
            let symbols = cells.iter().enumerate().map(|(column, cell)| match (column, cells[0].symbol()) {
                (1, "│") if is_selected => "▶",
                _ => cell.symbol(),
            });
            symbols.collect::<String>().trim_end().to_owned()
        });
        rows.into_iter().join("\n")
    }

    pub fn status(&self) -> String {
        self.text().lines().last().unwrap_or_default().into()
    }

    pub fn selected(&self) -> String {
        self.text().lines().find(|row| row.contains('▶')).unwrap_or_default().into()
    }

    #[track_caller]
    pub fn shows(&mut self, words: &str) -> &mut Self {
        assert!(self.text().contains(words), "no `{words}` in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn hides(&mut self, words: &str) -> &mut Self {
        assert!(!self.text().contains(words), "`{words}` is in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn selects(&mut self, words: &str) -> &mut Self {
        assert!(self.selected().contains(words), "`{words}` is not selected in:\n{}", self.text());
        self
    }
}
