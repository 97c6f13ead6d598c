//! Steps that only pass on the results of other jobs.

use super::line::Line;
use super::patterns::Lazy;
use super::rank::Rank;

/// What gates say. It is in the rule table too, since it identifies no failure.
pub const WORDING: &str = concat!(
    r"(?i)^\W*(error\W+)?(((one or more|some|not all|at least one)( of)?( the)?|an?) )?",
    r"(((required|needed|dependent|upstream|previous|prerequisite|ci|test|matrix)( to succeed)? )+(jobs?|job\(s\))",
    r"|jobs|required checks?)( that this \w+ (needs|depends on))?",
    r" (ha(s|ve) |were |was )?(failed|did not (succeed|pass)|cancell?ed|not successful|succeeded|passed)[a-z ,/]*\W*$",
);

const MOST_LINES: u64 = 200;

static SAYS_SO: Lazy = Lazy::new(WORDING);
/// A job's result, as `needs` gives it.
static RESULT: Lazy = Lazy::new(
    r#"(?i)\bneeds\b|(result|status|conclusion)\W+(failure|cancelled)\b|["'](failure|cancelled)["']|→ .{0,5}(failure|cancelled)"#,
);
/// A script line that can do nothing but compare, print and exit.
static IDLE_COMMAND: Lazy = Lazy::new(
    r#"^(#|(if|elif|while) +(! )?(\[|test |true|false|echo |jq )|(then|else|fi|do|done|esac|false|true|;;|\{|\})\W*$|(then |else )?(exit|echo|printf|set|for|case|test|jq) |\[|\w+=|["'\]}])"#,
);
static RUNS_PROGRAM: Lazy = Lazy::new(r"\$\([^(ej]|`| -[defsx] |(&&|\|\||;) *(\./|[a-z]+ -)");

#[derive(Default)]
pub struct Gate {
    is_working_action: bool,
    script_works: bool,
    script_exits: bool,
    reads_results: bool,
    says_so: bool,
    /// Lines of output.
    lines: u64,
    has_own_words: bool,
    has_own_error: bool,
}

impl Gate {
    pub fn read_title(&mut self, title: &str) {
        const SETTING_UP: [&str; 5] = ["/checkout@", "/setup-", "/download-artifact@", "/harden-runner@", "conclusion"];
        self.says_so |= title.contains("alls-green");
        self.is_working_action =
            title.contains('@') && !self.says_so && !SETTING_UP.iter().any(|it| title.contains(it));
    }

    pub fn read_script(&mut self, command: &str) {
        if !self.script_works && !command.is_empty() {
            self.script_works = !IDLE_COMMAND.is_match(command) || RUNS_PROGRAM.is_match(command);
            self.script_exits |= command.contains("exit ") || command == "false";
            self.reads_results |= !self.script_works && RESULT.is_match(command);
        }
    }

    pub fn read_output(&mut self, line: &Line) {
        self.lines += 1;
        if self.lines > MOST_LINES || self.has_own_error || line.is_blank() {
            return;
        }
        if line.rank == Rank::Generic {
            self.says_so |=
                (line.text.contains("job") || line.text.contains("check")) && SAYS_SO.is_match(line.trimmed);
        } else if self.script_exits && line.rank > Rank::Generic && RESULT.is_match(line.text) {
            self.reads_results = true;
        } else {
            self.has_own_words = true;
            // A script that only compares results may call that an error in any words.
            let only_compares = self.reads_results && !self.script_works;
            self.has_own_error |= line.rank > Rank::Error || (line.rank >= Rank::Target && !only_compares);
        }
    }

    pub fn note_work(&mut self) {
        self.has_own_error = true;
    }

    pub fn only_prints(&self) -> bool {
        self.script_exits && !self.script_works
    }

    pub fn ran_programs(&self) -> bool {
        self.script_works || self.is_working_action
    }

    /// `job_worked` tells whether an earlier step ran programs, whose outcome a bare `exit 1` may be passing on.
    pub fn mirrors_other_jobs(&self, job_worked: bool) -> bool {
        let is_idle = !self.script_works && !job_worked;
        let is_bare_exit = self.script_exits && !self.has_own_words;
        let is_gate = self.says_so || (is_idle && (self.reads_results || is_bare_exit));
        is_gate && self.lines <= MOST_LINES && !self.has_own_error
    }
}
