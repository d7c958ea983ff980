//! A result as a short table.

use serde_json::{Map, Value};

/// Lists longer than this are cut short; `--json` has all of them.
const ROWS: usize = 12;

/// A line for each key, and columns for each list of objects.
pub fn table(result: &Value) -> String {
    let Some(fields) = result.as_object() else { return inline(result) + "\n" };
    let width = fields.keys().map(String::len).max().unwrap_or(0) + 2;
    let mut text = String::new();
    for (key, value) in fields {
        // A thousandth of a degree is a hundred metres.
        if key == "origin" || (result["unit"] == "deg" && ["bounds", "cell"].contains(&key.as_str())) {
            text += &format!("{key:width$}{}\n", inline(&in_full(value)));
            continue;
        }
        if let Some(rows) = value.as_array().filter(|_| key == "matrix") {
            let rows: Vec<String> = rows.iter().map(|row| inline(&in_full(row))).collect();
            text += &format!("{key:width$}{}\n", rows.join(&format!("\n{:width$}", "")));
            continue;
        }
        match value.as_array().filter(|items| !items.is_empty() && items.iter().all(Value::is_object)) {
            Some(items) => text += &format!("{key:width$}{}\n{}", items.len(), columns(items)),
            None if key == "parts" && value.get(2 * ROWS).is_some() => {
                let names = value.as_array().map_or(&[][..], Vec::as_slice);
                let more = names.len() - ROWS;
                text += &format!("{key:width$}{} and {more} more, which --json lists\n", inline(&names[..ROWS].into()));
            }
            None => text += &format!("{key:width$}{}\n", inline(value)),
        }
    }
    text
}

/// The same with its numbers as text of nine decimals.
fn in_full(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(in_full).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), in_full(value))).collect(),
        _ => value.as_f64().map_or_else(|| value.clone(), |number| ((number * 1e9).round() / 1e9).to_string().into()),
    }
}

fn columns(items: &[Value]) -> String {
    let fullest = items.iter().filter_map(Value::as_object).max_by_key(|fields| fields.len());
    let keys: Vec<String> = fullest.into_iter().flat_map(Map::keys).cloned().collect();
    let cells = |item: &Value| keys.iter().map(|key| inline(&item[key])).collect();
    let rows: Vec<Vec<String>> = [keys.clone()].into_iter().chain(items.iter().take(ROWS).map(cells)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let mut text = String::new();
    for row in &rows {
        let line: String = row.iter().enumerate().map(|(column, cell)| format!("  {cell:0$}", width(column))).collect();
        text += &format!("{}\n", line.trim_end());
    }
    if items.len() > ROWS {
        text += &format!("  and {} more, which --json lists\n", items.len() - ROWS);
    }
    text
}

fn inline(value: &Value) -> String {
    let joined = |parts: Vec<String>, between| if parts.is_empty() { "none".to_owned() } else { parts.join(between) };
    match value {
        Value::Null => "-".to_owned(),
        Value::Bool(yes) => (if *yes { "yes" } else { "no" }).to_owned(),
        Value::Number(number) => number.as_f64().filter(|_| number.is_f64()).map_or_else(|| number.to_string(), short),
        Value::String(text) => text.replace(char::is_control, "?"),
        Value::Array(items) => joined(items.iter().map(inline).collect(), ", "),
        Value::Object(fields) => {
            let field = |(key, value): (&String, &Value)| match value.as_f64().filter(|_| value.is_f64()) {
                Some(number) if number.abs() < 10.0 => format!("{key} {}", rounded(number, 3)),
                _ => format!("{key} {}", inline(value)),
            };
            joined(fields.iter().map(field).collect(), "   ")
        }
    }
}

/// Five significant digits, and never fewer than three decimals, which survey coordinates need.
fn short(value: f64) -> String {
    rounded(value, 5)
}

fn rounded(value: f64, digits: i32) -> String {
    let decimals = (digits - 1 - value.abs().max(1e-12).log10().floor() as i32).clamp(3, 12) as usize;
    let text = format!("{value:.decimals$}");
    let text = text.trim_end_matches('0').trim_end_matches('.');
    (if text == "-0" { "0" } else { text }).to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn numbers_are_short_and_lists_become_columns() {
        let result = json!({"gap": -0.188_123_456, "at": [6_632_629.731_2, 0.0], "unit": null, "contacts": [{"area": 1.5, "t": 2}]});
        let expected = "gap       -0.18812\nat        6632629.731, 0\nunit      -\ncontacts  1\n  area  t\n  1.5   2\n";
        assert_eq!(super::table(&result), expected);
    }
}
