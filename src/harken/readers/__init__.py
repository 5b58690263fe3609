"""Files, frames and arrays in; recordings and labels out."""
