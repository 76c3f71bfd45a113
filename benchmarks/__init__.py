"""Speed, memory and accuracy, measured beside other tools."""
