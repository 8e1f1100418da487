"""One module for each service that carries messages, behind `protocol.Provider`."""
