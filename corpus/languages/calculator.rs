//! An expression calculator with collections, traits, iterators and errors, as a sample of the IR
//! that rustc emits for a small crate.
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Number(f64),
    Name(String),
    Sign(char),
}

#[derive(Clone, Debug)]
pub enum Expression {
    Number(f64),
    Variable(Rc<str>),
    Binary(char, Box<Expression>, Box<Expression>),
}

#[derive(Debug)]
pub enum Error {
    Unexpected(Option<Token>),
    BadNumber(std::num::ParseFloatError),
    Unbound(String),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Unexpected(token) => write!(out, "unexpected {:?}", token),
            Error::BadNumber(cause) => write!(out, "bad number: {}", cause),
            Error::Unbound(name) => write!(out, "{} has no value", name),
        }
    }
}

impl std::error::Error for Error {}

pub fn tokenize(text: &str) -> Result<VecDeque<Token>, Error> {
    text.split_whitespace()
        .map(|word| match word.chars().next().unwrap() {
            '0'..='9' => word.parse().map(Token::Number).map_err(Error::BadNumber),
            first if first.is_alphabetic() => Ok(Token::Name(word.to_lowercase())),
            first => Ok(Token::Sign(first)),
        })
        .collect()
}

fn parse_operand(tokens: &mut VecDeque<Token>) -> Result<Expression, Error> {
    match tokens.pop_front() {
        Some(Token::Number(value)) => Ok(Expression::Number(value)),
        Some(Token::Name(name)) => Ok(Expression::Variable(name.into())),
        Some(Token::Sign('(')) => {
            let inner = parse(tokens, 0)?;
            match tokens.pop_front() {
                Some(Token::Sign(')')) => Ok(inner),
                other => Err(Error::Unexpected(other)),
            }
        }
        other => Err(Error::Unexpected(other)),
    }
}

pub fn parse(tokens: &mut VecDeque<Token>, least: usize) -> Result<Expression, Error> {
    let mut left = parse_operand(tokens)?;
    while let Some(&Token::Sign(sign)) = tokens.front() {
        match ["+-", "*/"].iter().position(|signs| signs.contains(sign)) {
            Some(level) if level >= least => {
                tokens.pop_front();
                let right = parse(tokens, level + 1)?;
                left = Expression::Binary(sign, Box::new(left), Box::new(right));
            }
            _ => break,
        }
    }
    Ok(left)
}

pub fn evaluate(expression: &Expression, values: &HashMap<String, f64>) -> Result<f64, Error> {
    Ok(match expression {
        Expression::Number(value) => *value,
        Expression::Variable(name) => *values
            .get(&**name)
            .ok_or_else(|| Error::Unbound(name.to_string()))?,
        Expression::Binary(sign, left, right) => {
            let (a, b) = (evaluate(left, values)?, evaluate(right, values)?);
            match sign {
                '+' => a + b,
                '-' => a - b,
                '*' => a * b,
                _ => a / b,
            }
        }
    })
}

pub fn run(script: &str, log: Arc<Mutex<Vec<String>>>) -> Result<f64, Box<dyn std::error::Error>> {
    let mut values = HashMap::new();
    for (name, text) in script.lines().filter_map(|line| line.split_once('=')) {
        let value = evaluate(&parse(&mut tokenize(text)?, 0)?, &values)?;
        log.lock().unwrap().push(format!("{} = {:.3}", name, value));
        values.insert(name.trim().to_owned(), value);
    }
    Ok(values.values().sum())
}

pub fn commonest(words: &[&str], count: usize) -> Vec<(String, u32)> {
    let mut counts = BTreeMap::new();
    for word in words {
        *counts.entry(word.to_string()).or_insert(0u32) += 1;
    }
    let mut rows: Vec<_> = counts.into_iter().collect();
    rows.sort_by(|a, b| b.1.cmp(&a.1));
    rows.truncate(count);
    rows
}

pub fn checksum(bytes: &[u8]) -> u64 {
    bytes.chunks(4).enumerate().fold(0u64, |sum, (place, chunk)| {
        let word = chunk.iter().fold(0u64, |word, &byte| word << 8 | u64::from(byte));
        sum.rotate_left(5) ^ word.wrapping_mul(place as u64 | 1)
    })
}
