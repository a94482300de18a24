types: {Order: string}
