instructions: Hello.
