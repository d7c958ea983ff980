//! A sheet of an Excel workbook as lines of text, so that it is read as its CSV would be. A row becomes the line of
//! the same number.

use std::fs::File;
use std::io::{BufReader, BufWriter, Seek, Write};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::cells::{self, Cell};
use crate::bytes::Bytes;
use crate::error::guarded;
use crate::text::push_number;
use crate::{Error, Result, limits};

type Workbook = Xlsx<BufReader<File>>;

/// A sheet with this many rows of two or more numbers could be the table.
const ROWS_OF_DATA: usize = 2;
/// The rows and columns that a sheet can have.
const SHEET_SIZE: [u32; 2] = [1 << 20, 1 << 14];
/// The days that Excel shows as dates, up to the year 9999.
const DATES: std::ops::Range<f64> = 0.0..2_958_466.0;

/// The sheet named `wanted`, or else the only visible one that holds numbers.
pub(crate) fn sheet_as_text(bytes: Bytes, wanted: Option<&str>) -> Result<Bytes> {
    let file = bytes.into_file()?;
    let mut workbook = guarded("Excel", || Workbook::new(BufReader::new(file)))?;
    let sheets: Vec<_> =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect();
    let refusal = |cause: String, names: &[&str]| {
        Error::new(format!("{cause} {names:?}"), "name one with `sheet=NAME`, or save it as CSV")
    };
    let names: Vec<&str> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
    let name = if let Some(wanted) = wanted {
        let found = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
        *found.ok_or_else(|| refusal(format!("there is no sheet {wanted:?} among"), &names))?
    } else {
        let mut with_numbers = Vec::new();
        for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
            if names.len() == 1 || holds_numbers(&mut workbook, &sheet.name)? {
                with_numbers.push(sheet.name.as_str());
            }
        }
        match with_numbers[..] {
            [only] => only,
            [] => return Err(refusal("there are no rows of numbers in the sheets".into(), &names)),
            _ => return Err(refusal("there are rows of numbers in each of the sheets".into(), &with_numbers)),
        }
    };
    let mut text = tempfile::tempfile()?;
    write_sheet(&mut workbook, name, &mut BufWriter::new(&mut text))?;
    text.rewind()?;
    Bytes::file(text)
}

/// Hands over each cell's row, the line ends and tabs that lead to it, and its text, until `each` says to stop.
fn visit(
    workbook: &mut Workbook,
    name: &str,
    mut each: impl FnMut(u32, [usize; 2], &[u8]) -> Result<bool>,
) -> Result<()> {
    let mut cells = guarded("Excel", || workbook.worksheet_cells_reader(name))?;
    let mut reached = [0, 0];
    let mut size = 0;
    let mut text = Vec::new();
    while let Some(cell) = guarded("Excel", || cells.next_cell())? {
        if *cell.get_value() == DataRef::Empty {
            continue;
        }
        let (row, column) = cell.get_position();
        if [row, column] < reached || row >= SHEET_SIZE[0] || column >= SHEET_SIZE[1] {
            return Err(Error::damaged("the cells of its sheet are out of order"));
        }
        let tabs = if row == reached[0] { column - reached[1] } else { column };
        let gap = [(row - reached[0]) as usize, tabs as usize];
        reached = [row, column];
        text.clear();
        push_cell(&mut text, cell.get_value());
        size += gap[0] + gap[1] + text.len();
        if size > limits::SHEET_BYTES {
            let cause = format!("its sheet comes to more than the limit of {} bytes of text", limits::SHEET_BYTES);
            return Err(Error::new(cause, "remove the columns that are not needed"));
        } else if !each(row, gap, &text)? {
            break;
        }
    }
    Ok(())
}

fn holds_numbers(workbook: &mut Workbook, name: &str) -> Result<bool> {
    let mut rows: Vec<u32> = Vec::new();
    let mut row_of_last_number = None;
    visit(workbook, name, |row, _, text| {
        let is_number = matches!(cells::read_either(text), Cell::Number(_));
        if is_number && row_of_last_number.replace(row) == Some(row) && !rows.contains(&row) {
            rows.push(row);
        }
        Ok(rows.len() < ROWS_OF_DATA)
    })?;
    Ok(rows.len() == ROWS_OF_DATA)
}

fn write_sheet(workbook: &mut Workbook, name: &str, out: &mut impl Write) -> Result<()> {
    let mut line = Vec::new();
    visit(workbook, name, |_, [line_ends, tabs], text| {
        line.clear();
        line.resize(line_ends, b'\n');
        line.resize(line_ends + tabs, b'\t');
        line.extend_from_slice(text);
        out.write_all(&line)?;
        Ok(true)
    })?;
    out.write_all(b"\n")?;
    Ok(out.flush()?)
}

fn push_cell(line: &mut Vec<u8>, value: &DataRef) {
    let text = match value {
        DataRef::Float(number) if number.is_finite() => {
            let start = line.len();
            push_number(line, *number);
            // With a fourth decimal, nobody can take the point for one that groups thousands.
            if cells::decimals(&line[start..]) == 3 && !line[start..].contains(&b'e') {
                line.push(b'0');
            }
            return;
        }
        DataRef::Int(number) => number.to_string(),
        DataRef::Bool(yes) => yes.to_string(),
        DataRef::DateTime(time) if time.is_duration() => (time.as_f64() * 86_400.0).to_string(),
        // It is a plain number in a cell that is styled as a date.
        DataRef::DateTime(time) if !DATES.contains(&time.as_f64()) => {
            return push_cell(line, &DataRef::Float(time.as_f64()));
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let date = if time.as_f64() < 1.0 { String::new() } else { format!("{year}-{month:02}-{day:02}T") };
            format!("{date}{hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        _ => "#N/A".to_owned(),
    };
    line.extend(text.replace(char::is_control, " ").replace('"', "'").bytes());
}
