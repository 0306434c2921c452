"""The library: options in, one finished result out."""
