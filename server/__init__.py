"""Jobs, access checks, and the upload and download routes."""
