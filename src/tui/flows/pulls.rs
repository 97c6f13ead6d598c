//! Choosing among a repository's open pull requests.

use ratatui::prelude::*;

use crate::model::{OpenPull, Repo, Target};
use crate::tui::App;
use crate::tui::message::Request;
use crate::tui::overlay::{Choice, Overlay, Picker};
use crate::tui::widgets::theme;

impl App {
    pub(in crate::tui) fn pick_pull(&mut self, repo: Repo, pulls: Vec<OpenPull>) {
        let choice = |pull: &OpenPull| {
            let author = pull.author.as_deref().unwrap_or_default();
            let label = vec![
                pull.state.map_or("  ".into(), theme::symbol),
                Span::styled(format!("#{} ", pull.number), theme::LINK),
                pull.title.to_string().into(),
            ];
            let review = Span::styled(if pull.awaits_review { "awaits your review  " } else { "" }, theme::DOUBT);
            let aside = vec![review, Span::styled(author.to_owned(), theme::FAINT)];
            Choice { label: label.into(), ..Choice::new(format!("{} {} {author}", pull.number, pull.title), aside) }
        };
        let (title, choices) = (format!("Open pull requests of {repo}"), pulls.iter().map(choice).collect());
        self.overlays.push(Overlay::Picker(Picker::of_one(title, choices, move |app, index| {
            app.ask(Request::SwitchTo(Target::pull(repo, pulls[index].number)));
        })));
    }
}
