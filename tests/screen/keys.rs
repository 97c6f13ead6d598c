//! The keymap against its page in the manual, and against any keys at all.

use crossterm::event::{Event, KeyCode, MouseButton, MouseEvent, MouseEventKind};

use crate::driver::Driver;

#[test]
fn the_manual_lists_the_keymap() {
    let table = checksift::tui::key_reference();
    assert!(include_str!("../../docs/screen.md").replace('\r', "").contains(&table), "docs/screen.md needs:\n{table}");
}

#[test]
fn no_keys_or_clicks_at_any_size_lose_the_status_line() {
    use KeyCode::{BackTab, Backspace, Char, Down, End, Enter, Esc, Left, PageDown, PageUp, Right, Tab, Up};
    let letters = "1234acsF/fnNeu!iomARIyY *zxwtp][jkhlgG?:,-\"é日".chars().map(Char);
    let keys: Vec<_> = letters
        .chain([Enter, Esc].repeat(6))
        .chain([Tab, BackTab, Backspace, Up, Down, Left, Right, PageUp, PageDown, End])
        .collect();
    let mice = [MouseEventKind::Down(MouseButton::Left), MouseEventKind::ScrollDown, MouseEventKind::ScrollUp];
    let sizes = [(80, 24), (160, 40), (100, 14), (40, 10), (20, 5), (7, 30), (2, 2), (0, 0)];
    let (mut driver, mut random) = (Driver::demo(80, 24), fastrand::Rng::with_seed(1));
    let mut size = sizes[0];
    for step in 0..3_000 {
        match random.u8(..20) {
            0 => {
                size = random.choice(sizes).unwrap();
                driver.resize(size.0, size.1);
            }
            1 | 2 => driver.send(Event::Mouse(MouseEvent {
                kind: random.choice(mice).unwrap(),
                column: random.u16(..=size.0),
                row: random.u16(..=size.1),
                modifiers: crossterm::event::KeyModifiers::NONE,
            })),
            _ => driver.send(Event::Key((*random.choice(&keys).unwrap()).into())),
        }
        assert!(size.0 < 40 || driver.status().contains(" of 158 checks"), "step {step}:\n{}", driver.text());
    }
}
