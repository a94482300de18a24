# agentc run invoice_extraction < examples/invoice.txt
description: Reads the text of an invoice into fields whose sums add up.
model: ollama:qwen3
model_settings: {temperature: 0}

types:
  Line:
    fields:
      description: string
      amount: {type: decimal, description: "The line's total before tax. A discount is negative."}
  Invoice:
    description: The document is an invoice.
    fields:
      number: {type: string, description: The invoice number as printed.}
      supplier: {type: string, description: Who is to be paid.}
      issued: date
      due: {type: optional date, description: Only if the invoice prints a date.}
      currency: {type: string, pattern: "^[A-Z]{3}$", description: An ISO 4217 code such as EUR.}
      lines: {type: list of Line, min_length: 1}
      tax: {type: decimal, min: 0, description: "All tax together, or 0."}
      total: {type: decimal, description: "The amount to pay, with tax."}
  Unreadable:
    description: The document is no invoice, is incomplete, or does not add up as printed.
    fields:
      reason: string

instructions: |
  You enter invoices for an accounts department.
  Copy what is printed. Never guess a value, and never change an amount to make a sum work.

output: Invoice or Unreadable

# A misread digit or a skipped line shows up in the sum, and the model is asked to look again.
output_checks:
  - assert: output is Unreadable or (output.lines | map(attribute="amount") | sum) + output.tax == output.total
    message: >-
      The lines and the tax do not add up to the total. Read the amounts again.
      If the invoice itself is wrong, report it as unreadable.
  - assert: output is Unreadable or output.due is none or output.due >= output.issued
    message: The due date is before the issue date. Check which number is the day and which the month.

retries: {output: 2}
