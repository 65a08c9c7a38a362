"""The comparison engine: where one description of data admits what another does not."""
