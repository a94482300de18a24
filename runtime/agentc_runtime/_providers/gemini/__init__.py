"""The generateContent protocol of the Gemini API."""
