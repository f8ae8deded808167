//! Draw over your bot's replay, in the board's x and y. Only you and the organisers see it.
//! Add `mod draw;` to main.rs. A colour is a name such as "red", or like "#e5484d".
#![allow(dead_code)]

pub type Point = [f64; 2];

pub fn line(from: Point, to: Point, color: &str) {
    send(format!(r#""line":[{:?},{:?}],"color":{}"#, from, to, quote(color)));
}

pub fn circle(centre: Point, radius: f64, color: &str) {
    send(format!(r#""circle":{:?},"radius":{},"color":{}"#, centre, radius, quote(color)));
}

pub fn cell(point: Point, color: &str) {
    send(format!(r#""cell":{:?},"color":{}"#, point, quote(color)));
}

pub fn text(words: &str, at: Point) {
    send(format!(r#""text":{},"at":{:?}"#, quote(words), at));
}

/// Each name gets a curve.
pub fn number(name: &str, value: f64) {
    send(format!(r#""numbers":{{{}:{}}}"#, quote(name), value));
}

fn send(keys: String) {
    eprintln!("@draw {{{}}}", keys);
}

fn quote(words: &str) -> String {
    format!("\"{}\"", words.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " "))
}
